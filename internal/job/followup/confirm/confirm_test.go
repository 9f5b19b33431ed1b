package confirm_test

import (
	"hash/fnv"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/confirm"
)

// unit makes a run of a package from words: "A" passed, "A!" failed, "A^" failed with its subtests, and "A?" never ended.
// After a colon comes a line that the test logged, with "_" for a space.
func unit(words string) *result.Unit {
	u := &result.Unit{Name: "shop", Clean: true, RemarkKeys: map[uint64]bool{}, Harmless: map[result.LogSource][]string{}}
	for word := range strings.FieldsSeq(words) {
		name, logged, _ := strings.Cut(word, ":")
		path := strings.Split(strings.TrimRight(name, "!^?"), "/")
		r := &result.Result{Test: result.Test{Scope: u.Name, Path: path, Style: result.StyleGo}}
		r.Outcome, r.BySubtests = result.Passed, strings.HasSuffix(name, "^")
		if strings.ContainsAny(name, "!^?") {
			r.Outcome, u.Clean = result.Failed, false
		}
		if strings.HasSuffix(name, "?") {
			u.Crash = &result.Crash{Error: result.Error{Message: "it died"}, Hung: []*result.Result{r}}
		}
		r.Attempts = []result.Attempt{{Outcome: r.Outcome}}
		u.Results = append(u.Results, r)
		if logged != "" {
			log(u, r, strings.ReplaceAll(logged, "_", " "))
		}
	}
	return u
}

func log(u *result.Unit, r *result.Result, line string) {
	key := fnv.New64()
	for word := range strings.FieldsSeq(line) {
		if !strings.ContainsAny(word, "0123456789") {
			_, _ = key.Write([]byte(word))
		}
	}
	remark := result.Remark{By: r, Key: key.Sum64(), Place: "shop_test.go:7", Text: line}
	u.RemarkKeys[remark.Key] = true
	if r.Fails() {
		u.Remarks = append(u.Remarks, remark)
	} else {
		u.Harmless[remark.LogSource()] = append(u.Harmless[remark.LogSource()], line)
	}
}

// follow answers each step with the next of some runs, which must be just enough. It returns what the last step left out.
func follow(t *testing.T, confirmation *confirm.Confirmation, runs []string) (without []string) {
	t.Helper()
	for _, words := range runs {
		step, more := confirmation.Next()
		if !more {
			t.Fatalf("it did not ask for the run %q", words)
		}
		without = nil
		for _, test := range step.Without {
			without = append(without, test.Name())
		}
		again, code := unit(words), 1
		if again.Clean {
			code = 0
		}
		confirmation.Learn(step, []*result.Unit{again}, code, []int{1})
	}
	if step, more := confirmation.Next(); more {
		t.Fatalf("it asked for one more run: %s", step.Purpose)
	}
	return without
}

func TestConfirmation(t *testing.T) {
	snapshot := rule.Snapshot{Rules: []*rule.Rule{
		{Selector: rule.Selector{Test: "Q"}, Action: rule.Mute},
		{Selector: rule.Selector{Test: "P/q"}, Action: rule.Mute},
	}}
	for _, c := range []struct {
		name string
		// runs are the first run and all that confirming must ask for.
		runs []string
		// without is what the last of them leaves out, and blocks some words of the first reason, or "" for a pass.
		without, blocks string
	}{
		{name: "a green run needs no other", runs: []string{"A Q"}},
		{name: "nor does one that blocks anyway", runs: []string{"A! Q!"}, blocks: "A (shop) failed"},
		{name: "a clean run is the proof", runs: []string{"A Q!", "A Q"}},
		{name: "a second failure is left out", runs: []string{"A Q!", "A Q!", "A"}, without: "Q"},
		{name: "with its subtests", runs: []string{"A Q/a! Q^", "A Q/a! Q^", "A"}, without: "Q"},
		{name: "but not with its parent", runs: []string{"P/q! P^", "P/q! P^", "P"}, without: "P/q"},
		{name: "or cannot be", runs: []string{"Q!", "Q!", "Q!"}, without: "Q", blocks: "could not be run without"},
		{name: "a hidden test gets its first outcome", runs: []string{"Q!", "Q B!"}, blocks: "B (shop) failed"},
		{name: "confirming is not retrying", runs: []string{"A Q!", "A! Q"}, blocks: "A failed in the confirming run"},
		{name: "a parent that fails by itself", runs: []string{"P/q! P^", "P/q P!"}, blocks: "P (shop) failed"},
		{name: "a hang and then a pass", runs: []string{"Q?", "Q A"}},
		{name: "a hang cannot be left out", runs: []string{"Q?", "Q?"}, blocks: "only a clean run with it"},

		{name: "a clean run lacks a test", runs: []string{"A Q!", "Q"}, blocks: "left out A"},
		{name: "or a subtest", runs: []string{"P/q! P/b P^", "P/q! P/b P^", "P"}, without: "P/q", blocks: "left out P/b"},
		{name: "of a later run", runs: []string{"P/q! P^", "P/q! P/b P^", "P"}, without: "P/q", blocks: "left out P/b"},
		{name: "a subtest may be named anew", runs: []string{"A/x/y A/x A Q!", "A/z/y A/z A Q"}},
		{name: "one for one", runs: []string{"A/x A/y A Q!", "A/z A Q"}, blocks: "left out A/y"},
		{name: "a quarantined test answers for its own", runs: []string{"Q/dump Q!", "Q"}},

		{name: "a parent's line comes again", runs: []string{"P/q! P^:ready", "P/q P:ready"}},
		{name: "or does not", runs: []string{"P/q! P^:broken", "P/q P"}, blocks: "P may have failed too"},
		{name: "a random word", runs: []string{"P/q! P^:made_abc_now", "P/q P:made_def_now", "P/q P:made_ghi_now"}},
		{name: "that comes twice", runs: []string{"P/q! P^:made_abc", "P/q P:made_def", "P/q P:made_def", "P/q P:made_ghi"}},
		{name: "that may have a digit", runs: []string{"P/q! P^:made_abc_1s", "P/q P:made_d3f_2s", "P/q P:made_g4i_2s"}},
		{name: "a time", runs: []string{"P/q! P^:took_1ms", "P/q! P^", "P:took_2ms"}, without: "P/q"},
		{name: "a port", runs: []string{"P/q! P^:on_81", "P/q! P^", "P:on_82", "P:on_83"}, without: "P/q"},
		{
			name: "a count that is lower without the test", without: "P/q", blocks: "P may have failed too",
			runs: []string{"P/q! P^:open_1", "P/q! P^", "P:open_0", "P:open_0", "P:open_0"},
		},
		{name: "random words", runs: []string{"P/q! P^:made_a_now", "P/q P:made_b_c_now", "P/q P:made_d_e_f_now"}},
		{
			name: "a word that is not random", blocks: "P may have failed too",
			runs: []string{"P/q! P^:lost_abc", "P/q P:made_def", "P/q P:made_ghi", "P/q P:made_jkl"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			confirmation := confirm.New(result.Part{}, []*result.Unit{unit(c.runs[0])}, snapshot)
			without := follow(t, confirmation, c.runs[1:])
			if !slices.Equal(without, strings.Fields(c.without)) {
				t.Errorf("the last run left out %q, want %q", without, c.without)
			}
			reasons := gate.Judge(confirmation.Part(), snapshot).Reasons
			switch {
			case len(reasons) == 0 && c.blocks != "":
				t.Errorf("it passed, want a reason with %q", c.blocks)
			case len(reasons) > 0 && (c.blocks == "" || !strings.Contains(reasons[0].Message, c.blocks)):
				t.Errorf("it blocked with %q, want %q", reasons[0].Message, c.blocks)
			}
		})
	}
}
