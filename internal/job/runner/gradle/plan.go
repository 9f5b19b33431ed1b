package gradle

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner/jvm"
	"sickbay/internal/job/runner/maven"
)

// A plan tells the init script how to change a task before its tests run.
type plan struct {
	RunNothing bool `json:"runNothing"`
	// Excludes are patterns for the task's filter, and ExcludedFiles are some of its candidates.
	Excludes      []string `json:"excludes"`
	ExcludedFiles []string `json:"excludedFiles"`
	// MayRunNone means that sickbay's exclusions may be why no test runs. Otherwise Gradle is right to fail for that.
	MayRunNone       bool              `json:"mayRunNone"`
	SystemProperties map[string]string `json:"systemProperties"`
	Workers          int               `json:"workers"`
}

// A choice is what a plan means for the task's report.
type choice struct {
	// Unrun holds the tests that are to be reported although they do not run: those that are skipped, or all of a listing.
	Unrun []maven.Declaration
	// Units and Mine are those of a split.
	Units, Mine []string
	// Unlisted says, by the position of each rule whose tests a listing may lack, why it does.
	Unlisted map[int]string
}

// noTest is a pattern that fits no test. With any pattern in its filter, a task can be allowed to find no tests.
const noTest = "sickbay.NoSuchTest"

// A unit is a top-level class, with all the classes in it.
type unit struct {
	name  string
	files []string
	// tests are those that its classes declare, and that the task's own filter selects.
	tests []maven.Declaration
	// mayRunUndeclared means that it may have other tests too.
	mayRunUndeclared bool
}

func (u *unit) hasTests() bool { return len(u.tests) > 0 || u.mayRunUndeclared }

// A planner works out the plan for one task.
type planner struct {
	task  task
	asked wishes
	units []*unit

	plan   plan
	choice choice
	// leftOutAny and keptAny say whether any tests that the task would have run are left out, and whether any remain.
	leftOutAny, keptAny bool
}

// makePlan returns how to change a task so that it does what is asked, and what that will mean for its report.
func makePlan(t task, asked wishes) (plan, choice) {
	p := &planner{task: t, asked: asked, units: unitsOf(t)}
	if asked.listing {
		p.list()
		return p.plan, p.choice
	}

	mine := p.units
	if asked.split != nil {
		mine = p.keepToShard()
	}
	staying := p.stayingIn(mine)
	for _, u := range mine {
		p.chooseIn(u, staying)
	}
	// Gradle runs every test of a TestNG suite whose name passes the filter. A build's own patterns must keep their effect.
	if p.leftOutAny && t.SuiteName != "" && !t.hasIncludes() && len(t.Excludes) == 0 {
		p.plan.Excludes = append(p.plan.Excludes, t.SuiteName)
	}
	slices.Sort(p.plan.Excludes)
	p.plan.Excludes = slices.Compact(p.plan.Excludes)
	p.plan.MayRunNone = p.leftOutAny && (!p.keptAny || len(t.GroupFilters) > 0)
	if asked.trial != nil && !asked.trial.AsTyped {
		p.setConditions()
	}
	return p.plan, p.choice
}

// unitsOf returns a task's classes, sorted by name.
func unitsOf(t task) []*unit {
	classes := t.classes()
	ownFilter := filterOf(t)
	units := map[string]*unit{}
	for _, file := range slices.Sorted(slices.Values(t.Candidates)) {
		class, isClass := classIn(file)
		if !isClass {
			continue
		}
		outermost := result.Outermost(class)
		if units[outermost] == nil {
			units[outermost] = &unit{name: outermost}
		}

		u := units[outermost]
		u.files = append(u.files, file)
		u.mayRunUndeclared = u.mayRunUndeclared || classes.MayRunUndeclared(class)
		for _, test := range classes.Declarations(class) {
			if ownFilter.selects(test) {
				u.tests = append(u.tests, test)
			}
		}
	}
	return slices.SortedFunc(maps.Values(units), func(a, b *unit) int { return cmp.Compare(a.name, b.name) })
}

// keepToShard excludes the classes of other shards, and returns the rest.
// A class that neither shows tests nor is in the plan is no shard's own, and so runs in all, should it have any.
func (p *planner) keepToShard() (kept []*unit) {
	planned := p.asked.split.Known()
	isDealt := func(u *unit) bool {
		_, isPlanned := planned[u.name]
		return isPlanned || u.hasTests()
	}
	for _, u := range p.units {
		if isDealt(u) {
			p.choice.Units = append(p.choice.Units, u.name)
		}
	}
	p.choice.Mine = p.asked.split.Mine(p.choice.Units)

	for _, u := range p.units {
		if _, isMine := slices.BinarySearch(p.choice.Mine, u.name); isMine || !isDealt(u) {
			kept = append(kept, u)
		} else {
			p.excludeUnit(u)
		}
	}
	return kept
}

// stayingIn returns the set of the methods that are to run. Gradle can leave out only a whole one, with all its overloads.
func (p *planner) stayingIn(units []*unit) map[string]bool {
	staying := map[string]bool{}
	for _, u := range units {
		for _, test := range u.tests {
			if !p.actionFor(test).leavesOut() || p.wantsPartOf(test) {
				staying[test.Class+"."+test.Method] = true
			}
		}
	}
	return staying
}

// chooseIn leaves out those of a unit's tests that are not to run.
func (p *planner) chooseIn(u *unit, staying map[string]bool) {
	stays := func(test maven.Declaration) bool { return staying[test.Class+"."+test.Method] }
	// JUnit shuffles before a filter applies. So a seed keeps the order of the whole suite, as long as no file is excluded.
	keepsOrder := p.asked.trial != nil && p.asked.trial.Seed != "" && len(u.tests) > 0
	isUnwanted := p.asked.others == omit && !slices.ContainsFunc(u.tests, stays) && !p.namesClassOf(u)
	if isUnwanted && !keepsOrder {
		p.excludeUnit(u)
		for _, test := range u.tests {
			p.noteLeftOut(test)
		}
		return
	}

	for _, test := range u.tests {
		patterns := patternsOf(test, u)
		wouldHitAnother := slices.ContainsFunc(patterns, func(pattern string) bool { return staying[pattern] })
		if wouldHitAnother || p.hasNamesakeInPackage(test) {
			p.keptAny = true
			continue
		}
		for _, pattern := range patterns {
			// JUnit 4 takes a parameter set for a part of the name.
			p.plan.Excludes = append(p.plan.Excludes, pattern, pattern+"[*]")
		}
		p.noteLeftOut(test)
	}
}

func (p *planner) excludeUnit(u *unit) {
	p.plan.ExcludedFiles = append(p.plan.ExcludedFiles, u.files...)
	p.plan.Excludes = append(p.plan.Excludes, noTest)
	p.leftOutAny = p.leftOutAny || u.hasTests() || !p.task.hasIncludes()
}

func (p *planner) noteLeftOut(test maven.Declaration) {
	p.leftOutAny = true
	if p.actionFor(test) == skip {
		p.choice.Unrun = append(p.choice.Unrun, test)
	}
}

// patternsOf returns the patterns that together exclude a test.
// Gradle still runs a nested one if it would run a method of that name in any class around it.
func patternsOf(test maven.Declaration, u *unit) []string {
	var patterns []string
	for _, class := range append(classAndEnclosing(test.Class), u.name) {
		patterns = append(patterns, class+"."+test.Method)
	}
	return patterns
}

// resultOf returns a declared test as a skipped result, under the name that it would have if it ran.
func resultOf(test maven.Declaration) *result.Result {
	return &result.Result{
		Test:     testNamed(test.Class, test.Method+test.Signature),
		Tags:     test.Tags,
		Outcome:  result.Skipped,
		Attempts: []result.Attempt{{Outcome: result.Skipped}},
	}
}

func (p *planner) actionFor(test maven.Declaration) action {
	return p.asked.actionFor(resultOf(test), p.task.Module)
}

// wantsPartOf reports whether a method that would be omitted has a parameter set that may be wanted.
func (p *planner) wantsPartOf(test maven.Declaration) bool {
	if p.actionFor(test) != omit {
		return false
	}
	isOfMethod := func(r *result.Result) bool {
		return r.Scope == test.Class && methodOf(r.Test) == test.Method && r.Params != test.Signature
	}
	runsPart := func(q *rule.Rule) bool { return q.Action != rule.Skip && mayPickPartOf(q, test) }
	if p.asked.only != nil {
		return slices.ContainsFunc(p.asked.only, isOfMethod)
	}
	return slices.ContainsFunc(p.asked.rules, runsPart)
}

// mayPickPartOf reports whether a rule may be for one of a method's parameter sets, which no class file names.
func mayPickPartOf(q *rule.Rule, test maven.Declaration) bool {
	if test.Signature != "" || q.Scope != "" && q.Scope != test.Class {
		return false
	}
	if result.IsID(q.Test) {
		return q.Scope != ""
	}
	return strings.Contains(q.Test, test.Method+"(") || strings.Contains(q.Test, test.Method+"[")
}

// namesClassOf reports whether a test that is wanted, and that no class file declares, may be in a unit.
func (p *planner) namesClassOf(u *unit) bool {
	if len(u.tests) > 0 && !u.mayRunUndeclared && p.asked.only == nil {
		return false
	}
	for _, r := range p.asked.only {
		if result.Outermost(r.Scope) == u.name {
			return true
		}
	}
	return slices.ContainsFunc(p.asked.rules, func(q *rule.Rule) bool {
		return q.Action != rule.Skip && result.Outermost(q.Scope) == u.name
	})
}

// hasNamesakeInPackage reports whether the pattern for a test of the unnamed package would also fit a class in another.
func (p *planner) hasNamesakeInPackage(test maven.Declaration) bool {
	outermost := result.Outermost(test.Class)
	return !strings.Contains(outermost, ".") && slices.ContainsFunc(p.units, func(u *unit) bool {
		return u.name != outermost && withoutPackage(u.name) == outermost
	})
}

// list notes all the declared tests, and the rules that may be for others.
func (p *planner) list() {
	p.plan.RunNothing = true
	p.choice.Unlisted = map[int]string{}
	for _, u := range p.units {
		p.choice.Unrun = append(p.choice.Unrun, u.tests...)
		for position, q := range p.asked.rules {
			isInUnit := result.Outermost(q.Scope) == u.name
			switch {
			case slices.ContainsFunc(u.tests, func(test maven.Declaration) bool { return mayPickPartOf(q, test) }):
				p.choice.Unlisted[position] = "only methods can be listed, and not their parameter sets"
			case u.mayRunUndeclared && (q.Scope == "" || isInUnit), isInUnit && len(u.tests) == 0:
				p.choice.Unlisted[position] = "only methods with a test annotation of JUnit or TestNG can be listed"
			}
		}
	}
}

// These are JUnit 5's settings.
const (
	seedKey        = jvm.JupiterSeedKey
	methodOrderKey = "junit.jupiter.testmethod.order.default"
	classOrderKey  = "junit.jupiter.testclass.order.default"
	parallelKey    = jvm.JupiterParallelKey
)

// setConditions gives the task a trial's order and workers.
func (p *planner) setConditions() {
	trial := p.asked.trial
	// A build that shuffles by itself gets a fixed seed, so that it has the same order in each trial.
	properties := map[string]string{seedKey: cmp.Or(trial.Seed, "0")}
	if trial.Seed != "" {
		properties[methodOrderKey] = "org.junit.jupiter.api.MethodOrderer$Random"
		properties[classOrderKey] = "org.junit.jupiter.api.ClassOrderer$Random"
	}
	if trial.Workers == 1 {
		properties[parallelKey] = "false"
	}
	p.plan.SystemProperties = properties
	p.plan.Workers = trial.Workers
}
