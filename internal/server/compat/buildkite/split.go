package buildkite

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/server/compat/alias"
	"sickbay/internal/server/query"
)

// A unit is what a node is handed: a selector, a file or one example.
type unit struct {
	Format     string `json:"format"`
	Value      string `json:"value,omitempty"`
	Path       string `json:"path,omitempty"`
	Identifier string `json:"identifier,omitempty"`
	Scope      string `json:"scope,omitempty"`
	Name       string `json:"name,omitempty"`
	Millis     int64  `json:"estimated_duration"`
}

const example = "example"

func (u unit) key() alias.Key { return alias.Key{Scope: u.Scope, Name: u.Name} }

var withinFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)(::.*|\[[\d:]+\]|(:\d+)+)$`) })

// source returns the unit's file or package. Only a selector comes without the prefix.
func (u unit) source(runner, prefix string) string {
	switch {
	case u.Format == example && runner == "playwright": // its path starts at testDir, which the prefix does not reach
		return strings.TrimPrefix(u.source("", ""), result.CleanPath(prefix)+"/")
	case u.Format == example:
		return result.CleanPath(withinFile().ReplaceAllString(u.Path, ""))
	case u.Value == "":
		return result.CleanPath(u.Path)
	case runner == "gotest":
		return u.Value
	}
	return alias.WorkingFolder{Prefix: prefix}.Path(u.Value)
}

// sources holds files and packages by their last names. A client and a history may count their paths from different folders.
type sources map[string][]string

func (s sources) add(source string) {
	if name := path.Base(source); !slices.Contains(s[name], source) {
		s[name] = append(s[name], source)
	}
}

// of returns the source that a test is in, or "".
func (s sources) of(r *result.Result) (found string) {
	for _, own := range []string{r.Scope, r.File} {
		for _, source := range s[path.Base(own)] {
			if source == own {
				return source
			} else if (alias.Ends(own, source) || alias.Ends(source, own)) && len(source) > len(found) {
				found = source
			}
		}
	}
	return found
}

// oneFile matches a source that is no folder or pattern, which could hold any test.
var oneFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^*?{|]*\.[a-z]+$`) })

// A plan is as it is stored. It has the skipped examples too, since a re-run may find them enabled.
type plan struct {
	Runner string   `json:"runner"`
	Branch string   `json:"branch"`
	Prefix string   `json:"prefix"`
	Nodes  [][]unit `json:"nodes"`
}

// A view is what a history knows of some units.
type view struct {
	plan
	directory alias.Directory
	sources   sources
	// quarantined has the keys that are safe to mute.
	quarantined map[alias.Key]alias.Listing
	// sharing counts the examples of each key.
	sharing map[alias.Key]int
}

func newView(p plan, units []unit, d alias.Directory, rules []*rule.Rule) view {
	v := view{plan: p, directory: d, sources: sources{}, quarantined: map[alias.Key]alias.Listing{}, sharing: map[alias.Key]int{}}
	onlyFiles := p.Runner != "custom"
	for _, u := range units {
		source := u.source(p.Runner, p.Prefix)
		onlyFiles = onlyFiles && oneFile().MatchString(source)
		if v.sources.add(source); u.Format == example {
			v.sharing[u.key()]++
		}
	}
	// A namesake in a file that this plan lacks will not run: it has moved, or is another step's.
	planned := func(r *result.Result) bool { return v.sources.of(r) != "" }
	if onlyFiles && slices.ContainsFunc(d.Tests, planned) {
		d.Tests = slices.DeleteFunc(slices.Clone(d.Tests), func(r *result.Result) bool { return r.File != "" && r.Scope == r.File && !planned(r) })
	}
	for _, e := range d.Quarantined(rules) {
		if v.sharing[e.Key] <= len(e.Tests) { // or there is a namesake that the history has not met
			v.quarantined[e.Key] = e
		}
	}
	return v
}

func (v view) skips(u unit) bool {
	e := v.quarantined[u.key()]
	return u.Format == example && e.Action == rule.Skip &&
		slices.ContainsFunc(e.Tests, func(r *result.Result) bool { return v.sources.of(r) == u.source(v.Runner, v.Prefix) })
}

// estimate gives each unit its usual duration, and one that has none the median of its kind. Skipped examples take no time.
func (v view) estimate(units []unit, timings []query.Timing) {
	bySource, byExample := map[string]int64{}, map[[2]string]int64{}
	for _, t := range timings {
		r := t.With(result.Passed)
		source := v.sources.of(r)
		if _, nested := r.Parent(); source == "" || nested && r.Style == result.StyleGo { // a subtest's time is in its parent's
			continue
		}
		bySource[source] += t.Micros
		for _, key := range v.directory.Keys(r) {
			byExample[[2]string{source, key.String()}] = t.Micros
		}
	}
	known, unknown := map[string][]int64{}, []*unit{}
	for i := range units {
		u, source := &units[i], units[i].source(v.Runner, v.Prefix)
		micros, timed := bySource[source]
		if u.Format == example {
			micros, timed = byExample[[2]string{source, u.key().String()}]
		}
		switch u.Millis = 0; {
		case v.skips(*u):
		case timed:
			u.Millis = max(micros/1000, 1)
			known[u.Format] = append(known[u.Format], u.Millis)
		default:
			unknown = append(unknown, u)
		}
	}
	for _, all := range known {
		slices.Sort(all)
	}
	for _, u := range unknown {
		if u.Millis = 1000; len(known[u.Format]) > 0 {
			u.Millis = known[u.Format][len(known[u.Format])/2]
		}
	}
}

// bundle gathers the units that must go to one node. Examples of one path, as from a loop, would all run wherever
// any was sent. Namesakes in a file are told apart by their order, so each would be the first in its node's report.
func bundle(units []unit) (bundles [][]unit) {
	leaders, first := make([]int, len(units)), map[[2]string]int{}
	leader := func(i int) int {
		for leaders[i] != i {
			i = leaders[i]
		}
		return i
	}
	for i, u := range units {
		if leaders[i] = i; u.Format != example {
			continue
		}
		for _, tie := range [][2]string{{u.Path}, {u.source("", ""), u.key().String()}} {
			if other, tied := first[tie]; tied {
				a, b := leader(i), leader(other)
				leaders[max(a, b)] = min(a, b)
			} else {
				first[tie] = i
			}
		}
	}
	bundles = make([][]unit, len(units))
	for i, u := range units {
		bundles[leader(i)] = append(bundles[leader(i)], u)
	}
	return slices.DeleteFunc(bundles, func(b []unit) bool { return b == nil })
}

// divide deals bundles out to nodes. Those that take no time are dealt last, so that they move nothing else.
func divide(bundles [][]unit, count int) [][]unit {
	nodes := make([][]unit, count)
	var weights []int64
	for _, b := range bundles {
		if millis := millisOf(b); millis > 0 {
			weights = append(weights, millis)
		}
	}
	bins := shard.Balance(weights, count)
	for i, b := range bundles {
		node := i % count
		if millisOf(b) > 0 {
			node, bins = bins[0], bins[1:]
		}
		nodes[node] = append(nodes[node], b...)
	}
	return nodes
}

// fewestNodes returns how many, up to most, it takes to end within a time, or as soon as the longest bundle allows.
func fewestNodes(bundles [][]unit, most int, targetMillis int64) int {
	var total int64
	for _, b := range bundles {
		total, targetMillis = total+millisOf(b), max(targetMillis, millisOf(b))
	}
	slow := func(node []unit) bool { return millisOf(node) > targetMillis }
	count := min(max(int(total/max(targetMillis, 1)), 1), most)
	for count < most && slices.ContainsFunc(divide(bundles, count), slow) {
		count = min(count+1+count/16, most) // in strides where there are many, since each try is a whole split
	}
	return count
}

func millisOf(units []unit) (total int64) {
	for _, u := range units {
		total += u.Millis
	}
	return total
}

// distinct drops repeats, which would run twice.
func distinct(units []unit) []unit {
	seen := map[unit]bool{}
	return slices.DeleteFunc(units, func(u unit) bool {
		repeated := seen[u]
		seen[u] = true
		return repeated
	})
}
