package cargo

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/report/junit"
)

func TestWhichRunnerTakesACommand(t *testing.T) {
	for line, want := range map[string]string{
		"cargo test": "cargo",
		"/opt/cargo +nightly -q --color always t --lib": "cargo",
		"cargo --config test=1 test -- --nocapture":     "cargo",
		"cargo test --no-run":                           "cargo, with no tests",
		"cargo test -- --list":                          "cargo, with no tests",
		"cargo nextest run":                             "nextest",
		"cargo +stable nextest --profile run r":         "nextest",
		"cargo-nextest nextest run":                     "nextest",
		"cargo nextest run --help":                      "nextest, with no tests",
		"cargo nextest list run":                        "",
		"cargo nextest":                                 "",
		"cargo run -- test":                             "",
		"cargo bench test":                              "",
		"cargo miri test":                               "",
		"cargo --color":                                 "",
	} {
		var takers []string
		for name, r := range map[string]Runner{"cargo": Test, "nextest": Nextest} {
			if !r.Accepts(strings.Fields(line)) {
				continue
			}
			takers = append(takers, name)
			if !r.RunsTests(strings.Fields(line)) {
				takers = append(takers, "with no tests")
			}
		}
		if got := strings.Join(takers, ", "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestNamesAgreeWithNextestsReport(t *testing.T) {
	for _, name := range []string{"adds", "cart::adds", "case::dir/a.txt", "case::a b.txt", "case::row[2]", "add(1, 2)"} {
		const form = `<testsuites name="nextest-run"><testsuite name="%[1]s">` +
			`<testcase classname="%[1]s" name="%s"/></testsuite></testsuites>`
		report, err := junit.Read(strings.NewReader(fmt.Sprintf(form, "shop::bin/tool", name)))
		if err != nil {
			t.Fatal(err)
		}
		if got, want := newTest("shop::bin/tool", name), report.Results[0]; !got.Equal(want.Test) {
			t.Errorf("%s: got %#v, want %#v", name, got.Test, want.Test)
		}
	}
}

func TestDoctestsAreNumberedInSourceOrder(t *testing.T) {
	names := []string{"src/lib.rs - Cart<T>::add (line 10)", "src/lib.rs - Cart<T>::add (line 9)", "src/my lib.rs - (line 1)"}
	var got []string
	for _, one := range newDoctests("shop", names) {
		got = append(got, fmt.Sprint(one.Path, one.Ordinal, one.Line))
	}
	if want := []string{"[Cart<T> add] 1 10", "[Cart<T> add] 0 9", "[src/my lib.rs] 0 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADoctestIsSkippedOnlyByAWordOfItsOwn(t *testing.T) {
	wanted := newDoctests("shop", []string{"src/lib.rs - add (line 112)", "src/lib.rs - add_all (line 7)"})
	unwanted := newDoctests("shop", []string{
		"src/lib.rs - add (line 12)", "src/lib.rs - add (line 30)", "src/b.rs - add (line 7)",
	})
	arguments, leftOut := skippingDoctests(words{"add"}, wanted, unwanted)
	if want := (words{"add", "--skip=30)", "--skip=src/b.rs"}); !slices.Equal(arguments, want) {
		t.Errorf("got the arguments %q, want %q", arguments, want)
	}
	if !slices.Equal(leftOut, unwanted[1:]) {
		t.Errorf("left out %q", namesOf(leftOut))
	}
}

const (
	mergedDoctests = `
running 2 tests
test src/lib.rs - add (line 13) - compile ... ok
test src/lib.rs - (line 1) ... FAILED

failures:

---- src/lib.rs - (line 1) stdout ----
running 1 test
test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured

thread 'main' panicked at src/lib.rs:24:1:
no stock
note: run with RUST_BACKTRACE=1

failures:
    src/lib.rs - (line 1)

test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out
`
	standaloneDoctests = `
running 1 test
test src/lib.rs - add (line 7) ... ignored, slow

test result: ok. 0 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out
`
)

func TestRustdocsTwoRunsAreOneTranscript(t *testing.T) {
	said := readTranscript(mergedDoctests+standaloneDoctests, true)
	if names, ignored := said.namesSeen(); said.cutShort || len(names) != 3 || !said.accountsFor(names, ignored) {
		t.Errorf("the tests are not accounted for: %+v", said)
	}
	if got := said.failureOf("src/lib.rs - (line 1)").Message; got != "no stock" {
		t.Errorf("the message is %q", got)
	}
}

func TestARunWithoutItsOwnSummaryIsCutShort(t *testing.T) {
	for _, several := range []bool{false, true} {
		if said := readTranscript("\nrunning 2 tests\n"+standaloneDoctests, several); !said.cutShort {
			t.Errorf("with several %t, another run's summary was taken for its own", several)
		}
	}
}

func TestAMarkIsFoundAcrossWrites(t *testing.T) {
	var shown strings.Builder
	pieces := make(chan string, 1)
	stream := &markedStream{to: &shown, mark: []byte("\x1emark"), pieces: pieces}
	for _, letter := range []byte("a\x1emb\x1emarkc\x1em") {
		if _, err := stream.Write([]byte{letter}); err != nil {
			t.Fatal(err)
		}
	}
	if rest, first := stream.finish(), <-pieces; first != "a\x1emb" || rest != "c\x1em" || shown.String() != first+rest {
		t.Errorf("got %q and then %q, and showed %q", first, rest, shown.String())
	}
}

func TestAFiltersetKeepsNamesAsText(t *testing.T) {
	got := filtersetOf([]*test{newTest("shop::a", `x) | all(`)}, nil)
	if want := `binary_id(=shop::a) & (test(=x\u{29}\u{20}\u{7c}\u{20}all\u{28}))`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
