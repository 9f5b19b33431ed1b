package gotest

import (
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

func goTest(importPath, name string) *result.Result {
	return &result.Result{Test: result.Test{Scope: importPath, Path: strings.Split(name, "/"), Style: result.StyleGo}}
}

func TestTrialOrder(t *testing.T) {
	for _, c := range []struct {
		trial runner.Trial
		want  order
	}{
		{runner.Trial{}, order{shuffle: "off", ginkgo: usualGinkgoSeed}},
		{runner.Trial{Seed: "7"}, order{shuffle: "7", ginkgo: "7"}},
		{runner.Trial{Seed: "ginkgo:42"}, order{shuffle: "off", ginkgo: "42"}},
		{runner.Trial{Seed: "7 ginkgo:42"}, order{shuffle: "7", ginkgo: "42"}},
		{runner.Trial{Seed: "7", AsTyped: true}, order{}},
	} {
		if got := trialOrder(c.trial); got != c.want {
			t.Errorf("seed %q: got %+v, want %+v", c.trial.Seed, got, c.want)
		}
	}
}

func TestFindShuffle(t *testing.T) {
	all := strings.Fields("TestA TestB TestC TestD TestE ExampleF")
	for _, c := range []struct {
		wanted          string
		found, shuffles bool
	}{
		{"TestA TestD ExampleF", true, false},
		{"TestE TestD TestC TestB TestA", true, true},
		{"ExampleF TestA", false, false},
	} {
		wanted := strings.Fields(c.wanted)
		seed, found := findShuffle(all, wanted, "")
		if found != c.found || (seed != "") != c.shuffles {
			t.Errorf("%s: got %q, %v", c.wanted, seed, found)
		}
	}
}

func TestReproduce(t *testing.T) {
	spec := &result.Result{Test: result.Test{Scope: "shop", Path: []string{"Cart", "adds"}, Style: result.StyleSpace}}
	for _, c := range []struct {
		command, seed string
		only          *result.Result
		want          string
	}{
		{"go test -v -race -count=5 -coverprofile c.out ./...", "", goTest("shop", "T"), "go test -race -count=1 -run=^T$ shop"},
		{"go test -shuffle=on -run T/x ./...", "7", goTest("shop", "T"), "go test -count=1 -run=^T$/x shop"},
		{"go test a_test.go", "", goTest(filesPackage, "T"), "go test -count=1 -run=^T$ a_test.go"},
		{"go test ./...", "", spec, ""},
	} {
		trial := runner.Trial{Spec: runner.Spec{Command: strings.Fields(c.command)}, Only: []*result.Result{c.only}, Seed: c.seed}
		if got := strings.Join(Runner{}.Reproduce(trial), " "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.command, got, c.want)
		}
	}
}
