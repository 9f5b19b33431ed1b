package server_test

import (
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

func TestBaseline(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		add := func(run string, change func(*partfile.Part), results ...string) {
			p := s.part(run, results...)
			change(p)
			s.upload(p)
		}
		plain := func(*partfile.Part) {}
		expected := func(step string, ancestors ...string) string {
			o := s.part("own").Origin
			o.Branch, o.Target, o.Step = "topic", "main", step
			return each(must(s, api.GetBaseline, api.BaselineIn{InSuite: shop, Body: api.BaselineFor{Origin: o, Ancestors: ancestors}}).Tests, func(e gate.Expected) string {
				if e.Newer {
					return e.Path[0] + "(newer)"
				}
				return e.Path[0]
			})
		}
		equal(t, "with no runs", expected(""), "")

		add("first", plain, "a", "deleted")
		add("sharded", func(p *partfile.Part) { p.Origin.Shard = result.NewShard(1, 2) }, "a")
		add("sharded", func(p *partfile.Part) { p.Origin.Shard = result.NewShard(2, 2) }, "b")
		add("own", plain, "x")
		add("untrusted", func(p *partfile.Part) { p.Origin.Dirty = true }, "x")
		add("of another branch", func(p *partfile.Part) { p.Origin.Branch = "topic" }, "x")
		add("of another variant", func(p *partfile.Part) { p.Origin.Variant = "windows" }, "x")
		add("incomplete", func(p *partfile.Part) { p.Origin.Shard = result.NewShard(1, 2) }, "x")
		add("a subset", func(p *partfile.Part) { p.Origin.Subset = true }, "x")
		add("a lane", func(p *partfile.Part) { p.Lane = result.LaneQuarantine }, "x")
		add("crashed", func(p *partfile.Part) { p.ExitCode = new(137) }, "x")
		equal(t, "across shards", expected(""), "a b")
		equal(t, "from an older commit", expected("", "at-first"), "a b(newer)")

		add("perhaps stopped early", plain, "c:failed")
		equal(t, "after a failure", expected(""), "c a b")

		add("steps", func(p *partfile.Part) { p.Origin.Step = "unit" }, "a")
		add("steps", func(p *partfile.Part) { p.Origin.Step = "e2e" }, "e")
		equal(t, "one step", expected("e2e"), "e")
		equal(t, "all steps", expected(""), "a e")
	})
}
