package fingerprint

import (
	"cmp"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/job/process"

	"github.com/pbnjay/memory"
)

// machineFacts describes the machine or container. What cannot be found out is empty.
func machineFacts(env process.Env) map[string]string {
	githubImage := strings.TrimSpace(env.Get("ImageOS") + " " + env.Get("ImageVersion"))
	return map[string]string{
		"os":          runtime.GOOS,
		"arch":        runtime.GOARCH,
		"kernel":      firstLine("/proc/sys/kernel/osrelease"),
		"cpus":        strconv.Itoa(runtime.NumCPU()),
		"cpuLimit":    cpuLimit(),
		"memory":      mebibytes(memory.TotalMemory()),
		"memoryLimit": memoryLimit(),
		"timeZone":    timeZone(env),
		"locale":      cmp.Or(env.Get("LC_ALL"), env.Get("LANG")),
		"image":       cmp.Or(env.Get("CI_JOB_IMAGE"), githubImage, distribution()),
	}
}

// firstLine returns the first line of a file, or "" if it cannot be read.
func firstLine(path string) string {
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return line
}

func mebibytes(bytes uint64) string { return strconv.FormatUint(bytes>>20, 10) + " MiB" }

// cpuLimit returns a container's share of CPUs, or "" if it has no limit.
func cpuLimit() string {
	// Version 2 of cgroups has both numbers in one file, and version 1 has a file for each.
	quotaText, periodText, _ := strings.Cut(firstLine("/sys/fs/cgroup/cpu.max"), " ")
	if quotaText == "" {
		quotaText = firstLine("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")
		periodText = firstLine("/sys/fs/cgroup/cpu/cpu.cfs_period_us")
	}

	quota, _ := strconv.ParseFloat(quotaText, 64)
	period, _ := strconv.ParseFloat(periodText, 64)
	if quota <= 0 || period <= 0 {
		return ""
	}
	const significantDigits = 3
	return strconv.FormatFloat(quota/period, 'g', significantDigits, 64)
}

// memoryLimit returns a container's limit on memory, under either version of cgroups, or "" if it has none.
func memoryLimit() string {
	text := cmp.Or(firstLine("/sys/fs/cgroup/memory.max"), firstLine("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
	limit, err := strconv.ParseUint(text, 10, 64)
	if err != nil || limit >= memory.TotalMemory() {
		return ""
	}
	return mebibytes(limit)
}

func timeZone(env process.Env) string {
	link, _ := os.Readlink("/etc/localtime")
	_, zone, _ := strings.Cut(link, "zoneinfo/")
	abbreviation, _ := time.Unix(0, 0).Zone() // The time is fixed, so that summer makes no difference.
	return cmp.Or(env.Get("TZ"), zone, abbreviation)
}

// distribution returns the name of the Linux distribution, or "".
func distribution() string {
	data, _ := os.ReadFile("/etc/os-release")
	_, rest, _ := strings.Cut(string(data), "PRETTY_NAME=")
	name, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(name, `"`)
}
