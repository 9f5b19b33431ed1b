package triage

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
)

// A Difference is a setting that failing runs have more often than passing ones.
type Difference struct {
	Key     string `json:"key"`
	Failing string `json:"failing"`
	Passing string `json:"passing" doc:"The commonest other value among passing runs"`
	With    Tally  `json:"with"`
	Without Tally  `json:"without"`
	// Score is its share of the failing runs, less its share of the passing ones.
	Score float64 `json:"score"`
}

func (d Difference) String() string {
	return fmt.Sprintf("%s is %q in %d of %d failing runs, and in %d of %d passing ones", d.Key, d.Failing,
		d.With.Failed, d.With.Failed+d.Without.Failed, d.With.Runs-d.With.Failed, d.With.Runs+d.Without.Runs-d.With.Failed-d.Without.Failed)
}

// Rank returns each setting's value that best tells failing fingerprints from passing ones, most telling first.
func Rank(failing, passing []map[string]string) (ranked []Difference) {
	keys := map[string]string{}
	for _, f := range slices.Concat(failing, passing) {
		maps.Copy(keys, f)
	}
	count := func(fingerprints []map[string]string, key string) map[string]int {
		counts := map[string]int{}
		for _, f := range fingerprints {
			counts[f[key]]++
		}
		return counts
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		bad, good, best := count(failing, key), count(passing, key), Difference{}
		for _, value := range slices.Sorted(maps.Keys(bad)) {
			if score := float64(bad[value])/float64(len(failing)) - float64(good[value])/float64(len(passing)); score > best.Score {
				rest := len(failing) - bad[value]
				best = Difference{key, value, "", NewTally(bad[value]+good[value], bad[value]), NewTally(rest+len(passing)-good[value], rest), score}
			}
		}
		const weakest = 0.25
		if delete(good, best.Failing); best.Score >= weakest {
			best.Passing = slices.MaxFunc(slices.Sorted(maps.Keys(good)), func(a, b string) int { return good[a] - good[b] })
			ranked = append(ranked, best)
		}
	}
	slices.SortStableFunc(ranked, func(a, b Difference) int { return cmp.Compare(b.Score, a.Score) })
	return ranked
}

// settable are the variables that a trial may set. Values come from a history that pull requests write
// to, so none of these can load code, or point a test at another database.
var settable = strings.Fields("TZ LC_ALL LANG CI GOMAXPROCS GOGC PYTHONHASHSEED UV_THREADPOOL_SIZE OMP_NUM_THREADS")

// Check refuses conditions that no triage would have made.
func (c Conditions) Check() error {
	plain := regexp.MustCompile(`^[\w./+:@-]{0,64}$`)
	for name, value := range c.Env {
		if !slices.Contains(settable, name) || !plain.MatchString(value) {
			return fmt.Errorf("a trial cannot set %.40q to %.40q", name, value)
		}
	}
	if !plain.MatchString(c.Seed) || min(c.Workers, c.CPUs, c.MiB) < 0 || c.Workers > 256 {
		return fmt.Errorf("a trial cannot have the seed %.40q and %d workers", c.Seed, c.Workers)
	}
	return nil
}

// setting returns the conditions that give a fingerprint's key a value here, if any can.
func setting(key, value string) (c Conditions, ok bool) {
	c = alone
	switch name, isVariable := strings.CutPrefix(key, "env."); {
	case key == "timeZone":
		c.Env = map[string]string{"TZ": value}
	case key == "locale":
		c.Env = map[string]string{"LC_ALL": value, "LANG": value}
	case key == "cpus" || key == "cpuLimit":
		c.CPUs = number(value)
	case isVariable:
		c.Env = map[string]string{name: value}
	}
	return c, (c.Env != nil || c.CPUs > 0) && c.Check() == nil
}

// number returns the one that a value such as "1.5" or "512 MiB" starts with, rounded up, or 0.
func number(value string) int {
	first, _, _ := strings.Cut(value, " ")
	n, _ := strconv.ParseFloat(first, 64)
	if !(0 < n && n < 1e9) {
		return 0
	}
	return int(math.Ceil(n))
}

// usualSuspects are tried where history points to nothing. At any hour, one of the first two is on another date than UTC.
var usualSuspects = [][2]string{
	{"timeZone", "Pacific/Kiritimati"},
	{"timeZone", "Pacific/Pago_Pago"},
	{"timeZone", "UTC"},
	{"locale", "tr_TR.UTF-8"},
	{"locale", "en_US.UTF-8"},
	{"locale", "C"},
	{"cpus", "1"},
}

// checkEnvironment tries the settings that set failing runs apart, then the usual ones, and then pressure.
func (r *runbook) checkEnvironment() {
	const mostShown = 5
	failing, passing := r.plan.Failing, r.plan.Passing
	if r.seeking == result.Passed {
		failing = append(slices.Clip(failing), r.plan.Here)
	} else {
		passing = append(slices.Clip(passing), r.plan.Here)
	}
	ranked := Rank(failing, passing)
	r.Differences = ranked[:min(len(ranked), mostShown)]
	var told [][2]string
	for _, d := range ranked {
		told = append(told, [2]string{d.Key, map[result.Outcome]string{result.Failed: d.Failing, result.Passed: d.Passing}[r.seeking]})
	}
	if r.trySettings(told, r.suiteRuns()) || r.trySettings(usualSuspects, 1) || r.seeking == result.Failed && r.press() || !r.live() {
		return
	}
	for _, d := range r.Differences {
		if _, canSet := setting(d.Key, d.Failing); !canSet && d.Score >= 0.8 && d.With.exceeds(d.Without) && (r.plan.Here[d.Key] == d.Failing) == (r.seeking == result.Passed) {
			r.Findings = append(r.Findings, Finding{Class: Environment, Conditions: alone, Summary: d.String() + ". That cannot be set here, so it is not confirmed."})
			return
		}
	}
}

func (r *runbook) trySettings(settings [][2]string, runs int) bool {
	var vain []string
	defer func() {
		if vain != nil {
			r.Environment = append(r.Environment, "These changed nothing: "+strings.Join(vain, "; ")+".")
		}
	}()
	for _, s := range settings {
		c, ok := setting(s[0], s[1])
		if !ok || s[1] == r.plan.Here[s[0]] || c.CPUs > 0 && c.CPUs >= number(r.plan.Here["cpus"]) {
			continue
		}
		k := r.contrast("4/5, "+c.String(), c, runs)
		if k.differs {
			own, _ := setting(s[0], r.plan.Here[s[0]])
			r.blame(c, k.Tally, own)
			return true
		}
		if r.live() {
			vain = append(vain, strings.TrimPrefix(c.String(), "alone, "))
		}
	}
	return false
}

// blame adds the finding that conditions change the outcome. For a test that always fails here, own pins what this machine has.
func (r *runbook) blame(c Conditions, t Tally, own Conditions) {
	f := Finding{Class: Environment, Conditions: c, Baseline: t}
	f.Summary = fmt.Sprintf("It failed %d of %d runs %s, and %d of %d without that.", t.Failed, t.Runs, c, r.Alone.Failed, r.Alone.Runs)
	if r.seeking == result.Passed {
		f.Conditions, f.Baseline = own, r.Alone
	}
	r.Findings, r.Environment = append(r.Findings, f), append(r.Environment, f.Summary)
}

// press repeats the test as a small, busy machine would run it.
func (r *runbook) press() bool {
	const smallest, usual = 512, 2048
	c := Conditions{Workers: 1, CPUs: 1, MiB: usual, Load: true}
	if len(r.plan.Failing) > 0 {
		f := r.plan.Failing[0]
		c.MiB = max(min(cmp.Or(number(f["memoryLimit"]), number(f["memory"]), usual), usual), smallest)
	}
	for _, runs := range []int{r.suiteRuns(), 2} {
		k := r.contrast("4/5, "+c.String(), c, runs)
		if k.differs {
			r.blame(c, k.Tally, c)
			return true
		}
		if r.live() {
			r.Environment = append(r.Environment, fmt.Sprintf("Under pressure (%s) it failed %d of %d.", c, k.Failed, k.Runs))
		}
		c.Suite, c.Workers = true, r.plan.Workers
	}
	return false
}
