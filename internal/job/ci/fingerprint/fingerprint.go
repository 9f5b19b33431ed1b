// Package fingerprint describes the environment that tests run in, so that a
// passing and a failing run can be compared. It never holds a secret.
package fingerprint

import (
	"cmp"
	"context"
	"maps"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/core/redact"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"

	"github.com/pbnjay/memory"
)

// allowed are the variables that are kept, besides those that SICKBAY_FINGERPRINT_ENV lists.
var allowed = strings.Fields(`CI NODE_ENV RAILS_ENV RACK_ENV APP_ENV GOMAXPROCS GOMEMLIMIT GOGC GODEBUG GOEXPERIMENT CGO_ENABLED
	PYTHONHASHSEED PYTHONOPTIMIZE UV_THREADPOOL_SIZE OMP_NUM_THREADS BROWSER HEADLESS RUNNER_ENVIRONMENT`)

// Take returns the fingerprint of this machine and a project, whose runtimes have been asked for their versions.
// The test command, if there is one, is only looked at for secrets.
func Take(ctx context.Context, in checkout.Repo, env process.Env, runtimes Runtimes, command ...string) map[string]string {
	f := map[string]string{
		"os": runtime.GOOS, "arch": runtime.GOARCH, "kernel": firstLine("/proc/sys/kernel/osrelease"),
		"cpus": strconv.Itoa(runtime.NumCPU()), "cpuLimit": cpuLimit(), "memory": mebibytes(memory.TotalMemory()), "memoryLimit": memoryLimit(),
		"timeZone": timeZone(env), "locale": cmp.Or(env.Get("LC_ALL"), env.Get("LANG")),
		"image": cmp.Or(env.Get("CI_JOB_IMAGE"), strings.TrimSpace(env.Get("ImageOS")+" "+env.Get("ImageVersion")), distribution()),
	}
	for name, version := range runtimes {
		f["runtime."+name] = version
	}
	project(ctx, f, in, env)
	extra := strings.FieldsFunc(env.Get("SICKBAY_FINGERPRINT_ENV"), func(c rune) bool { return c == ',' || c == ' ' })
	for _, name := range append(extra, allowed...) {
		if !redact.IsSecretName(name) {
			f["env."+name] = env.Get(name)
		}
	}
	maps.DeleteFunc(f, func(_, value string) bool { return value == "" })
	strip := redact.With(env, command...)
	for key, value := range f {
		f[key] = strip(value)
	}
	return f
}

func firstLine(path string) string {
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return line
}

func mebibytes(n uint64) string { return strconv.FormatUint(n>>20, 10) + " MiB" }

// cpuLimit returns a container's share of CPUs, under either version of cgroups.
func cpuLimit() string {
	quota, period, _ := strings.Cut(cmp.Or(firstLine("/sys/fs/cgroup/cpu.max"),
		firstLine("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")+" "+firstLine("/sys/fs/cgroup/cpu/cpu.cfs_period_us")), " ")
	q, _ := strconv.ParseFloat(quota, 64)
	p, _ := strconv.ParseFloat(period, 64)
	if q <= 0 || p <= 0 {
		return ""
	}
	return strconv.FormatFloat(q/p, 'g', 3, 64)
}

func memoryLimit() string {
	limit, err := strconv.ParseUint(cmp.Or(firstLine("/sys/fs/cgroup/memory.max"), firstLine("/sys/fs/cgroup/memory/memory.limit_in_bytes")), 10, 64)
	if err != nil || limit >= memory.TotalMemory() {
		return ""
	}
	return mebibytes(limit)
}

func timeZone(env process.Env) string {
	link, _ := os.Readlink("/etc/localtime")
	_, zone, _ := strings.Cut(link, "zoneinfo/")
	abbreviation, _ := time.Unix(0, 0).Zone() // at a fixed time, so that summer is no difference
	return cmp.Or(env.Get("TZ"), zone, abbreviation)
}

func distribution() string {
	data, _ := os.ReadFile("/etc/os-release")
	_, rest, _ := strings.Cut(string(data), "PRETTY_NAME=")
	name, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(name, `"`)
}
