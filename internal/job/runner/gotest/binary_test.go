package gotest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/runner"
)

// A series makes trials in the module of testdata/trials.txtar.
type series struct{ spec runner.Spec }

func newSeries(t *testing.T) series {
	if testing.Short() {
		t.Skip("it builds test binaries")
	}
	archive, err := txtar.ParseFile("testdata/trials.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	repo, err := checkout.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	return series{runner.Spec{Command: strings.Fields("go test ./..."), Repo: repo, Env: os.Environ(), Lasting: t.TempDir()}}
}

// trial returns a trial of some tests of one package. With no names, it is of the whole package.
func (s series) trial(t *testing.T, folder string, names ...string) runner.Trial {
	trial := runner.Trial{Spec: s.spec, Subject: goTest("shop/"+folder, "TestAny")}
	trial.Scratch = t.TempDir()
	for _, name := range names {
		trial.Subject = goTest("shop/"+folder, name)
		trial.Only = append(trial.Only, trial.Subject)
	}
	return trial
}

func try(t *testing.T, trial runner.Trial) runner.TrialResult {
	shown, err := Runner{}.Try(t.Context(), trial)
	if err != nil {
		t.Fatal(err)
	}
	return shown
}

// wantRan checks the order in which tests ran, and their attempts: "." for a pass and "F" for a failure.
func wantRan(t *testing.T, shown runner.TrialResult, want string) {
	t.Helper()
	var ran []string
	for _, r := range shown.Orderings[0].Order[""] {
		var marks []byte
		for _, attempt := range r.Attempts {
			marks = append(marks, map[result.Outcome]byte{result.Passed: '.', result.Failed: 'F'}[attempt.Outcome])
		}
		ran = append(ran, r.Name()+" "+string(marks))
	}
	if got := strings.Join(ran, " "); got != want {
		t.Errorf("got %q, want %q\n%+v", got, want, shown.Errors)
	}
}

func TestTrialsWithBinaries(t *testing.T) {
	s := newSeries(t)

	t.Run("the order is exact, and the command for it gives the same", func(t *testing.T) {
		trial := s.trial(t, "cart", "TestMocks", "TestMutates", "TestRebinds", "TestVictim")
		const want = "TestMocks . TestMutates . TestRebinds . TestVictim F"
		wantRan(t, try(t, trial), want)

		typed := s.trial(t, "cart")
		typed.Command = Runner{}.Reproduce(trial)
		typed.AsTyped = true
		wantRan(t, try(t, typed), want)
	})

	t.Run("the binary is built once", func(t *testing.T) {
		trial := s.trial(t, "cart", "TestVictim", "TestMutates")
		wantRan(t, try(t, trial), "TestVictim . TestMutates .")
		binaries, _ := filepath.Glob(filepath.Join(s.spec.Lasting, "go", "*", "cart.test*"))
		if len(binaries) != 1 {
			t.Errorf("the binaries are %q", binaries)
		}
	})

	t.Run("it starts as under go test", func(t *testing.T) {
		for _, c := range []struct {
			command  []string
			launcher int
		}{
			{[]string{"go", "test", "-short", "-cover", "-exec", "env 'LAUNCHED=yes'", "./...", "-args", "-region", "south"}, 0},
			{[]string{"env", "LAUNCHED=yes", "gotestsum", "--", "-short", "./...", "-region=south"}, 2},
		} {
			trial := s.trial(t, "cart", "TestSurroundings", "TestVictim")
			trial.Command = c.command
			trial.Launcher = c.launcher
			trial.Env = trial.Env.With("WANT=south yes ")
			wantRan(t, try(t, trial), "TestSurroundings . TestVictim .")
		}
	})

	t.Run("each round is an attempt", func(t *testing.T) {
		trial := s.trial(t, "rounds", "TestSecondFails", "Example")
		trial.Rounds = 3
		shown := try(t, trial)
		wantRan(t, shown, "TestSecondFails/part .F. TestSecondFails .F. Example ...")
		if detail := shown.Results[0].Failures()[0].Detail; detail != "rounds_test.go:19: second" {
			t.Errorf("the failure is %q", detail)
		}

		trial = s.trial(t, "rounds", "TestSecondPanics")
		trial.Rounds = 3
		wantRan(t, try(t, trial), "TestSecondPanics .F")
	})

	t.Run("go test says why a package does not build", func(t *testing.T) {
		shown := try(t, s.trial(t, "broken", "TestBroken"))
		if len(shown.Errors) != 1 || !strings.Contains(shown.Errors[0].Detail, "undefined: missing") {
			t.Errorf("the errors are %+v", shown.Errors)
		}
	})
}

func TestWatchedTrials(t *testing.T) {
	s := newSeries(t)

	t.Run("watching names the state and the line", func(t *testing.T) {
		trial := s.trial(t, "cart")
		trial.Watch = true
		var got []string
		for _, c := range try(t, trial).Changes {
			got = append(got, fmt.Sprintf("%s %s %s %s:%d", c.By.Path[0], c.Kind, c.Name, c.File, c.Line))
		}
		want := []string{
			"TestRebinds global prices.Currency cart/cart_test.go:22",
			"TestMutates global prices.shared go-prices/prices.go:10",
			"TestMocks mock cart.now cart/cart_test.go:26",
			"TestProcess env SHOP_MODE cart/cart_test.go:46",
			"TestProcess cwd cwd cart/cart_test.go:47",
			"TestProcess global log.Default() cart/cart_test.go:48",
			"TestProcess global time.Local cart/cart_test.go:49",
			"TestProcess global cart.region :0",
			`TestProcess global flag.Lookup("region") cart/cart_test.go:50`,
			"TestParallelWrites global prices.Currency cart/cart_test.go:55",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("undoing the right state makes the victim pass", func(t *testing.T) {
		for name, want := range map[string]string{"prices.shared": ".", "prices.Currency": "F"} {
			trial := s.trial(t, "cart", "TestRebinds", "TestMutates", "TestVictim")
			trial.Watch = true
			trial.Undo = []triage.SharedState{{Kind: triage.Global, Name: name}}
			shown := try(t, trial)
			wantRan(t, shown, "TestRebinds . TestMutates . TestVictim "+want)
			if !slices.Contains(shown.Levers, triage.UndoChanges) {
				t.Errorf("the levers are %q", shown.Levers)
			}
		}
	})

	t.Run("a race is reported whole, and no undoing is said to mend it", func(t *testing.T) {
		trial := s.trial(t, "race", "TestRaces")
		if !slices.Contains(try(t, trial).Levers, triage.RaceDetector) {
			t.Skip("the race detector cannot be built here")
		}
		trial.Command = strings.Fields("go test -race ./...")
		trial.Watch = true
		shown := try(t, trial)
		wantRan(t, shown, "TestRaces F")
		detail := shown.Results[0].Failures()[0].Detail
		if !strings.Contains(detail, "WARNING: DATA RACE") || !strings.Contains(detail, "created at:") {
			t.Errorf("the failure ends in %q", detail[max(len(detail)-500, 0):])
		}
		if len(shown.Changes) != 1 || shown.Changes[0].Name != "race.total" {
			t.Fatalf("the changes are %+v", shown.Changes)
		}

		trial.Undo = []triage.SharedState{shown.Changes[0].SharedState}
		shown = try(t, trial)
		wantRan(t, shown, "TestRaces F")
		if slices.Contains(shown.Levers, triage.UndoChanges) {
			t.Errorf("the levers are %q", shown.Levers)
		}
	})

	t.Run("a trial goes on without a watching build", func(t *testing.T) {
		trial := s.trial(t, "clash", "TestPasses")
		trial.Watch = true
		shown := try(t, trial)
		wantRan(t, shown, "TestPasses .")
		if slices.Contains(shown.Levers, triage.UndoChanges) {
			t.Errorf("the levers are %q", shown.Levers)
		}
	})
}
