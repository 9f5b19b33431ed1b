package cargo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
)

// libtest runs tests in the order of their names, and its only other order is a shuffle by a seed. So a trial that
// wants an order looks for a seed that gives it.

const (
	// unlocking lets a stable libtest take its unstable options.
	unlocking = "RUSTC_BOOTSTRAP"
	// mostInExactOrder is the most tests whose whole order is sought. Of more, only the last is put in its place.
	mostInExactOrder = 4
	// mostSeedsTried bounds the search. Each seed takes one start of the binary, in which no test runs.
	mostSeedsTried = 1000
)

// shuffled returns libtest's arguments with a seed.
func shuffled(harness words, seed string) words {
	harness = harness.without("--shuffle").withoutValued("--shuffle-seed")
	isUnlocked := harness.has("-Zunstable-options") || harness.value("-Z") != ""
	if !isUnlocked {
		harness = harness.with("-Zunstable-options")
	}
	return harness.with("--shuffle-seed=" + seed)
}

// unlocked returns a command in which libtest takes unstable options. Cargo would build anew if it got the variable.
func unlocked(command words) words { return words{"env", unlocking + "=1"}.with(command...) }

// arrange gives the harness the seed for the task's order, if it has one.
func (h *harnessRun) arrange() {
	if h.target.kind == doctestKind {
		return // rustdoc may give each a process of its own.
	}
	seed := h.seed
	if h.order != nil {
		seed = h.seedFor(h.wantedOrder())
	}
	if _, err := strconv.ParseUint(seed, 10, 64); err != nil {
		return
	}
	h.shuffledBy = seed
	h.arguments = shuffled(h.arguments, seed)
	h.call.program = unlocked(h.call.program)
}

// wantedOrder returns the names of the chosen tests, in the order in which the task has them.
func (h *harnessRun) wantedOrder() []string {
	ids := h.only[h.target.scope()]
	byPlace := func(a, b *test) int { return cmp.Compare(slices.Index(ids, a.ID()), slices.Index(ids, b.ID())) }
	return namesOf(slices.SortedStableFunc(slices.Values(h.chosen), byPlace))
}

// seedFor returns a seed that gives some tests an order, or "" if they need none or none is found.
func (h *harnessRun) seedFor(order []string) string {
	if slices.IsSorted(order) {
		return ""
	}
	if seed := recallSeed(h.Lasting, h.target.scope(), order); seed != "" {
		return seed
	}
	isExact := len(order) <= mostInExactOrder
	last := order[len(order)-1]
	if !isExact && last == slices.Max(order) {
		return ""
	}

	for number := 1; number <= mostSeedsTried; number++ {
		seed := strconv.Itoa(number)
		given := h.orderBy(seed)
		if len(given) != len(order) {
			return "" // This libtest does not shuffle, or does not say how.
		}
		if slices.Equal(given, order) || !isExact && given[len(given)-1] == last {
			rememberSeed(h.Lasting, h.target.scope(), order, seed)
			return seed
		}
	}
	return ""
}

// orderBy returns the order that a seed gives the chosen tests. With --bench, libtest names each test and runs none.
func (h *harnessRun) orderBy(seed string) []string {
	arguments := h.arguments.without("-q", "--quiet", "--test").withoutValued("--format", "--test-threads", "--logfile")
	arguments = shuffled(arguments, seed).with("--bench", "--test-threads=1")
	output, err := h.wrapper.ask(unlocked(h.call.command(arguments)))
	if err != nil {
		return nil
	}
	names, _ := readTranscript(output, false).namesSeen()
	return names
}

// inOrderOfRunning returns some tests in the order in which a harness has run them, as far as that can be told.
func (h *harnessRun) inOrderOfRunning(tests []*test, said transcript) []*test {
	order, _ := said.namesSeen()
	if h.shuffledBy != "" && (h.threads() > 1 || len(order) != len(tests)) {
		order = h.orderBy(h.shuffledBy)
	} else if !h.aside || h.threads() > 1 {
		return tests
	}
	if len(order) != len(tests) {
		return tests
	}
	places := map[string]int{}
	for place, name := range order {
		places[name] = place
	}
	byPlace := func(a, b *test) int { return cmp.Compare(places[a.name], places[b.name]) }
	return slices.SortedStableFunc(slices.Values(tests), byPlace)
}

// seedFile returns the file in a lasting folder that holds the seed for an order of a binary's tests.
func seedFile(lasting, scope string, order []string) string {
	digest := sha256.Sum256([]byte(scope + "\n" + strings.Join(order, "\n")))
	return filepath.Join(lasting, fmt.Sprintf("libtest-seed-%x", digest))
}

func rememberSeed(lasting, scope string, order []string, seed string) {
	if lasting != "" {
		_ = os.WriteFile(seedFile(lasting, scope, order), []byte(seed), 0o600) // Without it, the search is made again.
	}
}

func recallSeed(lasting, scope string, order []string) string {
	if lasting == "" {
		return ""
	}
	seed, _ := os.ReadFile(seedFile(lasting, scope, order)) // There is none before the search.
	return string(seed)
}

// seedOfTrial returns the seed that a trial of some tests of one binary has had, or "".
func seedOfTrial(lasting string, tests []*result.Result) string {
	var order []string
	for _, r := range tests {
		order = append(order, r.Name())
	}
	if len(order) == 0 {
		return ""
	}
	return recallSeed(lasting, tests[0].Scope, order)
}
