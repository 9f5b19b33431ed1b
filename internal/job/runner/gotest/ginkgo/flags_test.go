package ginkgo

import (
	"strings"
	"testing"
)

func TestWithoutReports(t *testing.T) {
	for args, want := range map[string]string{
		"-ginkgo.v -update":                         "-ginkgo.v -update",
		"-ginkgo.junit-report=out.xml -update":      "-update",
		"-args --ginkgo.json-report out.json -db x": "-args -db x",
		"-ginkgo.junit-report":                      "",
	} {
		if got := strings.Join(WithoutReports(strings.Fields(args)), " "); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}
