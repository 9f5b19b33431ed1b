package render_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/report/junit"
)

// failures returns a part with a failure for each word, which is a name and perhaps "@" and a label.
// A name that starts with "Test" is Go's, and a "^" after it means that it failed through its subtests.
func failures(words string) result.Part {
	part := result.Part{Proof: result.Confirmed}
	for word := range strings.FieldsSeq(words) {
		name, label, _ := strings.Cut(word, "@")
		name, bySubtests := strings.CutSuffix(name, "^")
		title, params := result.SplitParams(name)

		r := &result.Result{Label: label, BySubtests: bySubtests, Attempts: []result.Attempt{{Outcome: result.Failed}}}
		r.Test = result.Test{Scope: "shop", Path: []string{title}, Params: params, Style: result.StylePython}
		if strings.HasPrefix(name, "Test") {
			r.Test = result.Test{Scope: "shop", Path: strings.Split(name, "/"), Style: result.StyleGo}
		}
		part.Results = append(part.Results, r)
	}
	return part
}

// offersOf returns the names for which the JSON offers entries, those entries, and the stored rules that it offers.
func offersOf(v gate.Verdict, o render.Options) (offered []string, entries, stored rule.Snapshot) {
	for i, reason := range render.NewVerdict(v, o).Reasons {
		if reason.Command != "" {
			offered = append(offered, strings.Trim(strings.Fields(reason.Command)[3], "'"))
			entries.Rules = append(entries.Rules, &rule.Rule{Selector: *v.Reasons[i].Quarantine})
		}
		if reason.RuleCommand != "" {
			id := strings.Fields(reason.RuleCommand)[6]
			stored.Rules = append(stored.Rules, &rule.Rule{Selector: rule.Selector{Test: id}})
		}
	}
	return offered, entries, stored
}

func TestEachEntryIsOfferedOnceAndTogetherTheyPass(t *testing.T) {
	for _, c := range []struct{ story, failed, want string }{
		{"two subtests", "TestA/1 TestA/2 TestA^", "TestA/1 TestA/2"},
		{"three subtests", "TestA/1 TestA/2 TestB TestA/3 TestA^", "TestA TestB"},
		{"the innermost parent", "TestA/x/1 TestA/x/2 TestA/x/3 TestA/x^ TestA/y TestA^", "TestA/x TestA/y"},
		{"one in each of many groups", "TestA/x/1 TestA/x^ TestA/y/1 TestA/y^ TestA/z/1 TestA/z^ TestA^", "TestA"},
		{"a slash in a name", "TestA/api/1 TestA/api/2 TestA/api/3 TestA^", "TestA"},
		{"parameter sets", "a[1] a[2] a[3] b[1] b[2]", "a b[1] b[2]"},
		{"a test fails beside its parameter set", "a[1] a", "a"},
		{"labels are not more tests", "a[1]@py311 a[1]@py312 a[1]@py313", "a[1]"},
		{"each label has another parameter set", "a[1]@py311 a[2]@py312 a[3]@py313", "a"},
	} {
		t.Run(c.story, func(t *testing.T) {
			part := failures(c.failed)
			v := gate.Judge(part, rule.Snapshot{})
			o := render.Options{Suite: "shop"}

			offered, entries, stored := offersOf(v, o)
			if !slices.Equal(offered, strings.Fields(c.want)) || len(stored.Rules) != len(offered) {
				t.Fatalf("the JSON offers %q and %d rules, want %q", offered, len(stored.Rules), c.want)
			}
			for _, snapshot := range []rule.Snapshot{entries, stored} {
				if after := gate.Judge(part, snapshot); after.Decision != gate.Pass {
					t.Errorf("with what was offered, it still blocks: %s", after.Reasons[0].Message)
				}
			}

			terminal := written(t, func(w io.Writer) error { return render.Terminal(w, v, o) })
			for _, text := range []string{terminal, render.Markdown(v, render.MarkdownOptions{})} {
				if got := strings.Count(text, "sickbay manifest add"); got != len(offered) {
					t.Errorf("%d commands, want %d, in:\n%s", got, len(offered), text)
				}
			}
		})
	}
}

func TestLabelsTellResultsApart(t *testing.T) {
	v := gate.Judge(failures("a@py311 a@py312"), rule.Snapshot{})

	for i, label := range []string{"py311", "py312"} {
		if got := render.NewVerdict(v, render.Options{}).Reasons[i].Test.Label; got != label {
			t.Errorf("the JSON has the label %q, want %q", got, label)
		}
	}
	if summary := render.Markdown(v, render.MarkdownOptions{}); !strings.Contains(summary, "failed in py312") {
		t.Errorf("the summary lacks a label:\n%s", summary)
	}

	xml := written(t, func(w io.Writer) error { return render.JUnit(w, v) })
	if !strings.Contains(xml, `<testsuite name="shop in py311"`) || !strings.Contains(xml, `<testsuite name="shop in py312"`) {
		t.Errorf("the report lacks a suite for each label:\n%s", xml)
	}
	read, err := junit.Read(strings.NewReader(xml))
	if err != nil || len(read.Results) != 1 || !read.Results[0].Equal(v.Results[0].Test) {
		t.Errorf("the report reads back as %v (%v), want the one test", read.Results, err)
	}
}
