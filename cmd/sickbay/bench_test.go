//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

// tokenise does the least that a Python process can do with a report: expat reads it, with no handlers.
const tokenise = `import sys, pyexpat; pyexpat.ParserCreate().ParseFile(open(sys.argv[1], "rb"))`

// BenchmarkGate times the built binary as a whole process, turn about with expat,
// on a JUnit report whose failures are all quarantined. docs/reference/reports.md has the figures.
func BenchmarkGate(b *testing.B) {
	binary := build(b)
	// The interpreter itself, since a version manager's shim would flatter us.
	python, err := exec.CommandContext(b.Context(), "python3", "-c", `import sys; print(sys.executable, end="")`).Output()
	if err != nil {
		b.Skip("python3 is missing")
	}
	for _, tests := range []int{100, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(tests, "_tests"), func(b *testing.B) {
			dir := b.TempDir()
			size := writeRun(b, dir, tests)
			var ours, expat []time.Duration
			var peak int64
			for b.Loop() {
				took, memory := measure(b, dir, binary, "gate", "--trust-reports", "--exit-code", "1", "report.xml")
				ours, peak = append(ours, took), max(peak, memory)
				took, _ = measure(b, dir, string(python), "-S", "-c", tokenise, "report.xml")
				expat = append(expat, took)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(size)/1e6, "file-MB")
			b.ReportMetric(median(ours), "gate-ms")
			b.ReportMetric(median(expat), "expat-ms")
			b.ReportMetric(median(ours)/median(expat), "ratio")
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
		})
	}
}

func build(b *testing.B) (binary string) {
	b.Helper()
	binary = filepath.Join(b.TempDir(), "sickbay")
	cmd := exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, ".") // as a release is
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return binary
}

func measure(b *testing.B, dir string, args ...string) (took time.Duration, peakBytes int64) {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%v: %v", args, err)
	}
	return time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
}

func median(times []time.Duration) (ms float64) {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond)
}

// writeRun writes a report with 100 tests to a class, and a manifest for its failures: one in each of the first 100 classes.
func writeRun(b *testing.B, dir string, tests int) (size int64) {
	b.Helper()
	file, err := os.Create(filepath.Join(dir, "report.xml"))
	if err != nil {
		b.Fatal(err)
	}
	w, entries := bufio.NewWriter(file), ""
	fmt.Fprintln(w, `<?xml version="1.0" encoding="UTF-8"?><testsuites>`)
	for suite := range tests / 100 {
		class := fmt.Sprintf("com.example.shop.module%d.ServiceTest", suite)
		fmt.Fprintf(w, "<testsuite name=%q tests=\"100\">\n", class)
		for i := range 100 {
			name := fmt.Sprint("handlesTheOrderOfCustomer", suite*100+i)
			fmt.Fprintf(w, `    <testcase classname=%q name=%q time="%d.%03d"`, class, name, i%3, (suite*7919+i*31)%1000)
			if i > 0 || suite >= 100 {
				fmt.Fprintln(w, "/>")
				continue
			}
			fmt.Fprintf(w, "><failure message=\"expected &lt;1&gt;\">AssertionError\n\tat %s.%s(ServiceTest.java:12)</failure></testcase>\n", class, name)
			entries += fmt.Sprintf(`,{"test": %q, "scope": %q, "owner": "o", "issue": "i", "reason": "r", "expiresOn": "2999-01-01"}`, name, class)
		}
		fmt.Fprintln(w, "</testsuite>")
	}
	fmt.Fprintln(w, "</testsuites>")
	manifest := os.WriteFile(filepath.Join(dir, "test-quarantine.json"), []byte(`{"entries": [`+entries[1:]+`]}`), 0o600)
	flushed := w.Flush()
	info, err := file.Stat()
	if err := errors.Join(manifest, flushed, err, file.Close()); err != nil {
		b.Fatal(err)
	}
	return info.Size()
}
