package maven

import (
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

// testsNamed returns a result for each of some names such as "CartTest#adds".
func testsNamed(names string) []*result.Result {
	var tests []*result.Result
	for name := range strings.FieldsSeq(names) {
		class, rest, _ := strings.Cut(name, "#")
		title, params := result.SplitParams(rest)
		tests = append(tests, &result.Result{Test: result.Test{Scope: class, Path: []string{title}, Params: params}})
	}
	return tests
}

func TestReproduce(t *testing.T) {
	const (
		methodsBySeed = " -Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random" +
			" -Djunit.jupiter.execution.order.random.seed="
		classShuffle = " -Djunit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$Random"
	)
	for _, c := range []struct{ name, command, only, seed, want string }{
		{
			name: "a unit test", command: "mvn -B -T4 -Pci -Dtest=Other clean install", only: "ATest#x ATest#y[1]",
			want: "mvn -Pci test -Dtest=ATest#x+y+y[*]",
		},
		{
			name: "an integration test", command: "mvn verify", only: "AIT#x",
			want: "mvn verify -Dtest=none " + surefire.allowNoMatchFlags + " -Dit.test=AIT#x -DfailIfNoTests=false",
		},
		{
			name: "no seed undoes the command's shuffle", command: "mvn test -Dsurefire.runOrder=random", only: "ATest#x",
			want: "mvn test -Dtest=ATest#x -Dsurefire.runOrder=filesystem",
		},
		{
			name: "one class", command: "mvn test", only: "ATest#x", seed: "7",
			want: "mvn test -Dtest=ATest#x" + methodsBySeed + "7 -Dsurefire.runOrder=random -Dsurefire.runOrder.random.seed=7",
		},
		{
			name: "the last class is last by name", command: "mvn test", only: "ATest#x BTest#x", seed: "7",
			want: "mvn test -Dtest=ATest#x,BTest#x" + methodsBySeed + "7 -Dsurefire.runOrder=alphabetical",
		},
		{
			name: "the last class is first by name", command: "mvn test", only: "BTest#x ATest#x", seed: "7",
			want: "mvn test -Dtest=BTest#x,ATest#x" + methodsBySeed + "7 -Dsurefire.runOrder=reversealphabetical",
		},
		{
			name: "the last class is in the middle", command: "mvn test", only: "ATest#x CTest#x BTest#x", seed: "7",
			want: "mvn test -Dtest=ATest#x,CTest#x,BTest#x" + classShuffle + methodsBySeed + "2 -Dsurefire.runOrder=alphabetical",
		},
	} {
		trial := runner.Trial{Spec: runner.Spec{Command: strings.Fields(c.command)}, Only: testsNamed(c.only), Seed: c.seed}
		trial.Repo.Root = t.TempDir()
		trial.Repo.Dir = trial.Repo.Root
		if got := strings.Join(Runner{}.Reproduce(trial), " "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}
