package maven

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/jvm"
)

func TestSurefireName(t *testing.T) {
	for _, c := range []struct{ version, method, name, want string }{
		{version: "2.12.4", name: "pays[0]", want: "pays[0]"},
		{version: "2.22.2", method: "pays", name: "pays()", want: "pays"},
		{version: "2.22.2", method: "sizes", name: "sizes(int)[1]", want: "sizes{int}[1]"},
		{version: "3.0.0-M3", method: "again", name: "again()[2]", want: "again[2]"},
		{version: "3.0.0-M5", method: "logs", name: "logs(TestInfo, Clock)", want: "logs(TestInfo,Clock)"},
		{version: "3.0.0", method: "logs", name: "logs(TestInfo, Clock)", want: "logs(TestInfo, Clock)"},
		{version: "3.2.5", method: "again", name: "again()[2]", want: "again"},
		{version: "3.6.1", method: "again", name: "again()[2]", want: "again()[2]"},
		{version: "3.10.0", method: "pays", name: "pays()", want: "pays"},
	} {
		if got := surefireName(jvm.ReportedName{Name: c.name, Method: c.method}, c.version); got != c.want {
			t.Errorf("Surefire %s calls %s %q, want %q", c.version, c.name, got, c.want)
		}
	}
}

// The orders are those that Java's Collections.shuffle gave.
func TestJavaShuffle(t *testing.T) {
	for seed, want := range map[uint64]string{0: "ecbda", 4099: "abecd"} {
		if got := strings.Join(javaShuffle(strings.Split("abcde", ""), seed), ""); got != want {
			t.Errorf("the seed %d gives %s, want %s", seed, got, want)
		}
	}
}

// listedTrial returns a trial of some tests, as it is after a listing has found some modules.
func listedTrial(t *testing.T, only string, modules ...moduleLayout) runner.Trial {
	t.Helper()
	root := t.TempDir()
	spec := runner.Spec{Command: []string{"mvn", "test"}, Repo: checkout.Repo{Root: root, Dir: root}, Lasting: t.TempDir()}
	trial := runner.Trial{Spec: spec, Only: testsNamed(only)}
	if err := newSession(trialTask(trial)).shelf("layout").Put(layout{Modules: modules}); err != nil {
		t.Fatal(err)
	}
	return trial
}

func TestReproduceAfterAListing(t *testing.T) {
	classes := []classLayout{
		{Name: "BTest", Methods: []string{"x", "y"}},
		{Name: "ATest", Methods: []string{"x", "y"}, IsJupiter: true},
		{Name: "CTest", Methods: []string{"x", "y"}, HasOwnOrder: true},
		{Name: "shop.DTest", Methods: []string{"x"}},
	}
	for _, c := range []struct {
		name, version, only string
		rounds              int
		seeds               triage.Seeds
		want                string
	}{
		{name: "the usual order", only: "BTest#x BTest#y", want: "mvn test -Dtest=BTest#x+y"},
		{name: "JUnit 4 has no other order", only: "BTest#y BTest#x"},
		{name: "a class's own order", only: "CTest#y CTest#x", want: "mvn test -Dtest=CTest#y+x"},
		{
			name: "JUnit 5 takes a seed", only: "ATest#y ATest#x",
			want: "mvn test -Dtest=ATest#y+x " + strings.Join(methodShuffleFlags("4099"), " "),
		},
		{
			name: "classes by name", only: "CTest#x ATest#x",
			want: "mvn test -Dtest=CTest#x,ATest#x -Dsurefire.runOrder=reversealphabetical",
		},
		{name: "a class that comes twice", only: "ATest#x BTest#x ATest#y"},
		{name: "an old Surefire's usual order", version: "2.12.4", only: "BTest#x ATest#x", want: "mvn test -Dtest=BTest#x,ATest#x"},
		{name: "an old Surefire takes no order", version: "2.12.4", only: "ATest#x BTest#x"},
		{name: "Surefire 2.5 takes no method", version: "2.5", only: "BTest#x", want: "mvn test -Dtest=BTest"},
		{name: "Surefire 2.19 takes a path", version: "2.19", only: "shop.DTest#x", want: "mvn test -Dtest=shop/DTest#x"},
		{name: "rounds", only: "ATest#x", rounds: 2},
		{name: "a random seed", only: "ATest#x", seeds: triage.Seeds{triage.RandomSeed: 7}},
		{
			name: "a seed of NonDex's", only: "ATest#x", seeds: triage.Seeds{triage.IterationSeed: 7},
			want: "mvn " + nonDexGoal + " -Dtest=ATest#x -DnondexSeed=7 -DnondexRuns=6 -DnondexRunsWithoutShuffling=0",
		},
	} {
		trial := listedTrial(t, c.only, moduleLayout{Version: cmp.Or(c.version, "3.6.1"), Classes: classes})
		trial.Rounds = c.rounds
		trial.Seeds = c.seeds
		if got := strings.Join(Runner{}.Reproduce(trial), " "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestOnlySurefiresTestsRunDirectly(t *testing.T) {
	units := moduleLayout{TestClasses: "classes", Classes: []classLayout{{Name: "CartTest"}}}
	integration := moduleLayout{TestClasses: "classes", Classes: []classLayout{{Name: "CartIT"}}, NeedsMaven: true}
	for only, want := range map[string]bool{
		"CartTest#x":          true,
		"CartTest$Empty#x":    true,
		"CartTest#x CartIT#x": false,
		"UnknownTest#x":       false,
		"":                    false,
	} {
		s := newSession(trialTask(listedTrial(t, only, units, integration)))
		tests, _ := s.keptLayout()
		if _, got := s.partsOf(tests); got != want {
			t.Errorf("a trial of %q is direct: %v, want %v", only, got, want)
		}
	}
}

func TestATestRunsInEachExecutionThatStartsIt(t *testing.T) {
	cart, till := classLayout{Name: "CartTest"}, classLayout{Name: "TillTest"}
	executions := []moduleLayout{
		{Place: 0, Classes: []classLayout{cart}},
		{Place: 1, Classes: []classLayout{cart, till}, LeftOut: []string{"CartTest#y"}},
	}
	for only, want := range map[string][]int{"CartTest#x": {0, 1}, "CartTest#y": {0}, "TillTest#x": {1}} {
		s := newSession(trialTask(listedTrial(t, only, executions...)))
		tests, _ := s.keptLayout()
		parts, areDirect := s.partsOf(tests)
		var got []int
		for _, part := range parts {
			got = append(got, part.module.Place)
		}
		if !areDirect || !slices.Equal(got, want) {
			t.Errorf("%s runs in the executions %v (directly: %v), want %v", only, got, areDirect, want)
		}
	}
}

func TestATestKeepsTheRoundsOfOneExecution(t *testing.T) {
	// A round is a test's name, and then "+" for a pass, "-" for a failure or "?" for a skip.
	outcomes := map[string]result.Outcome{"+": result.Passed, "-": result.Failed, "?": result.Skipped}
	roundsOf := func(text string) (rounds []moduleResult) {
		for round := range strings.FieldsSeq(text) {
			test := result.Test{Scope: "CartTest", Path: []string{round[:1]}}
			rounds = append(rounds, moduleResult{Result: &result.Result{Test: test, Outcome: outcomes[round[1:]]}})
		}
		return rounds
	}
	areAlike := func(a, b moduleResult) bool { return a.Name() == b.Name() && a.Outcome == b.Outcome }
	for _, c := range []struct{ earlier, later, want string }{
		{later: "a+ a- b?", want: "a+ a- b?"},
		{earlier: "a+ a+", later: "a+ a+ b+", want: "a+ a+ b+"},
		{earlier: "a+ a+ b+", later: "a+ a-", want: "b+ a+ a-"},
		{earlier: "a+ b+ c+", later: "a+ b- c+", want: "a+ b- c+"},
		{earlier: "a- a+", later: "a+ a-", want: "a- a+"},
		{earlier: "a? b+", later: "a+ b?", want: "b+ a+"},
	} {
		if got := joinExecutions(roundsOf(c.earlier), roundsOf(c.later)); !slices.EqualFunc(got, roundsOf(c.want), areAlike) {
			t.Errorf("%q and then %q do not give %q", c.earlier, c.later, c.want)
		}
	}
}

func TestTheSpyGetsOneClassOfEachModuleByItsPath(t *testing.T) {
	tests := layout{Modules: []moduleLayout{
		{TestClasses: "cart", Classes: []classLayout{{Name: "shop.CartTest$Empty"}}},
		{TestClasses: "cart", Place: 1, Classes: []classLayout{{Name: "shop.SlowTest"}}},
		{TestClasses: "till", Classes: []classLayout{{Name: "TillTest"}}},
	}}
	if got, want := spyFlags(tests)[0], "-Dtest=shop/CartTest.java,TillTest.java"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestForksAreToldApartOnlyIfEachExecutionStartedOne(t *testing.T) {
	started := []forkFacts{{options: []string{"-Dfirst"}}, {options: []string{"-Dsecond"}}}
	if facts, isKnown := factsOf(moduleLayout{Place: 1, Places: 2}, started); !isKnown || facts.options[0] != "-Dsecond" {
		t.Errorf("the second of two executions has the fork %v", facts.options)
	}
	if _, isKnown := factsOf(moduleLayout{Place: 1, Places: 3}, started); isKnown {
		t.Error("one of three executions has been given one of two forks")
	}
}

func TestForkOfAnOldSurefire(t *testing.T) {
	facts := forkFacts{values: map[string]map[string]string{"booter": {
		"testSuite.0":        "org.apache.maven.surefire.junit4.JUnit4DirectoryTestSuite",
		"testSuite.0.params": "/shop/target/test-classes|[**/CartTest.java]|[]",
	}}}
	var fork jvm.Fork
	facts.chooseFrameworks(&fork)
	if got := facts.testClasses(); got != "/shop/target/test-classes" || !fork.JUnit4 {
		t.Errorf("the test classes are in %q, and JUnit 4 runs them: %v", got, fork.JUnit4)
	}
}

func TestAnExecutionKnowsOfAServiceThatRuns(t *testing.T) {
	const tests = "org.apache.maven.plugins:maven-surefire-plugin:3.6.1:test"
	var debug debugReader
	for _, goal := range []string{
		"org.example:start-up-plugin:1:generate", tests,
		"io.fabric8:docker-maven-plugin:0.45.1:start", tests,
		"io.fabric8:docker-maven-plugin:0.45.1:stop", tests,
	} {
		debug.read("[DEBUG] Configuring mojo '" + goal + "' with basic configurator -->")
	}

	var got []bool
	for _, e := range debug.executions {
		got = append(got, e.followsService)
	}
	if want := []bool{false, true, false}; !slices.Equal(got, want) {
		t.Errorf("the executions follow a service: %v, want %v", got, want)
	}
}

func TestASurveyEndsTheForksThatAPOMInsistsOn(t *testing.T) {
	const insists = "<project><skipTests>false</skipTests></project>"
	for _, c := range []struct {
		pom, flag string
		want      bool
	}{
		{pom: "<project/>", flag: "-o"},
		{pom: insists, flag: "-o", want: true},
		{pom: insists, flag: "-Dmaven.surefire.debug=-Xss2m"},
	} {
		trial := listedTrial(t, "")
		trial.Command = append(trial.Command, c.flag)
		if err := os.WriteFile(filepath.Join(trial.Repo.Root, "pom.xml"), []byte(c.pom), 0o600); err != nil {
			t.Fatal(err)
		}
		args := newSession(trialTask(trial)).surveyArgs()
		if got := slices.Contains(args, "-Dmaven.surefire.debug=-version"); got != c.want {
			t.Errorf("with %s and %s, the survey is %v", c.pom, c.flag, args)
		}
	}
}
