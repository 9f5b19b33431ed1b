package buildkite

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/access"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/alias"
)

const (
	planPrefix = "bktec "
	mostNodes  = 1000
)

type planRequest struct {
	Runner         string  `json:"runner"`
	Identifier     string  `json:"identifier"`
	Branch         string  `json:"branch"`
	Prefix         string  `json:"location_prefix"`
	Parallelism    int     `json:"parallelism"`
	MaxParallelism int     `json:"max_parallelism"`
	TargetSeconds  float64 `json:"target_time"`
	Tests          struct {
		Selectors []unit `json:"selectors"`
		Files     []unit `json:"files"`
		Examples  []unit `json:"examples"`
	} `json:"tests"`
}

func (in planRequest) units() []unit {
	as := func(format string, units []unit) []unit {
		for i := range units {
			units[i].Format = format
		}
		return units
	}
	return distinct(slices.Concat(as("selector", in.Tests.Selectors), as("file", in.Tests.Files), as(example, in.Tests.Examples)))
}

type task struct {
	Node  int    `json:"node_number"`
	Tests []unit `json:"tests"`
}

type planReply struct {
	Identifier  string          `json:"identifier"`
	Parallelism int             `json:"parallelism"`
	Tasks       map[string]task `json:"tasks"`
	Muted       []alias.Key     `json:"muted_tests"`
	Skipped     []unit          `json:"skipped_tests"`
}

// view reads the rules of now, and not those of when the plan was made.
func (e edge) view(ctx context.Context, suite string, p plan, units []unit) (view, error) {
	d, err := e.directory(ctx, suite, p.Runner)
	if err != nil {
		return view{}, err
	}
	o, err := e.Settle(ctx, result.Origin{Suite: suite, Branch: cmp.Or(result.QueuedFor(p.Branch), p.Branch)})
	if err != nil {
		return view{}, err
	}
	rules, err := e.Rules(ctx, o)
	return newView(p, units, d, rules.Rules), err
}

func (e edge) getPlan(c compat.Call) (any, error) {
	return e.storedPlan(c.Context(), c.PathValue("suite"), c.URL.Query().Get("identifier"))
}

func (e edge) storedPlan(ctx context.Context, suite, identifier string) (reply planReply, _ error) {
	var p plan
	if found, err := e.Services.VendorState.ClientPlan(ctx, suite, planPrefix+identifier, &p); !found || err != nil {
		return reply, cmp.Or(err, refusal.NotFound("there is no plan %.100q yet", identifier))
	}
	v, err := e.view(ctx, suite, p, slices.Concat(p.Nodes...))
	reply = planReply{Identifier: identifier, Parallelism: len(p.Nodes), Tasks: map[string]task{}}
	for node, units := range p.Nodes {
		own := task{Node: node}
		for _, u := range units {
			if v.skips(u) {
				reply.Skipped = append(reply.Skipped, u)
			} else {
				own.Tests = append(own.Tests, u)
			}
		}
		reply.Tasks[strconv.Itoa(node)] = own
	}
	// A skipped test is among these, since few runners can leave one out.
	reply.Muted = slices.SortedFunc(maps.Keys(v.quarantined), func(a, b alias.Key) int { return strings.Compare(a.String(), b.String()) })
	return reply, err
}

func (e edge) createPlan(c compat.Call) (any, error) {
	ctx, suite := c.Context(), c.PathValue("suite")
	return e.WithBody(c, suite, func(body []byte) (any, error) {
		var in planRequest
		if err := compat.Decode(body, &in); err != nil {
			return nil, err
		}
		p, err := e.split(ctx, suite, in)
		if err == nil {
			err = e.Services.VendorState.AddClientPlan(ctx, suite, planPrefix+in.Identifier, p)
		}
		if err != nil {
			return nil, err
		}
		reply, err := e.storedPlan(ctx, suite, in.Identifier)
		if err == nil && in.MaxParallelism == 0 && reply.Parallelism != in.Parallelism {
			err = refusal.Conflict("the plan %.100q is for %d nodes, and not %d; give each step its own BUILDKITE_TEST_ENGINE_PLAN_IDENTIFIER", in.Identifier, reply.Parallelism, in.Parallelism)
		}
		return reply, err
	})
}

func (e edge) split(ctx context.Context, suite string, in planRequest) (plan, error) {
	p, units, count := plan{Runner: in.Runner, Branch: in.Branch, Prefix: in.Prefix}, in.units(), cmp.Or(in.MaxParallelism, in.Parallelism)
	switch {
	case in.Identifier == "" || count < 1 || count > mostNodes:
		return p, refusal.Invalid("a plan needs an identifier, and a parallelism from 1 to %d", mostNodes)
	case len(units) == 0:
		return p, refusal.Invalid("the plan has no tests, so every node would pass; check BUILDKITE_TEST_ENGINE_TEST_FILE_PATTERN")
	}
	v, err := e.estimated(ctx, suite, p, units)
	if err != nil {
		return p, err
	}
	bundles := bundle(units)
	if in.MaxParallelism > 0 {
		count = fewestNodes(bundles, count, int64(in.TargetSeconds*1000))
	}
	v.Nodes = divide(bundles, count)
	return v.plan, nil
}

// estimated gives units their durations.
func (e edge) estimated(ctx context.Context, suite string, p plan, units []unit) (view, error) {
	v, err := e.view(ctx, suite, p, units)
	if err != nil {
		return v, err
	}
	timings, err := e.Services.Query.Timings(ctx, suite, p.Runner) // which is its uploads' variant, unless a tag gives another
	v.estimate(units, timings)
	return v, err
}

type filterRequest struct {
	Files          []unit `json:"files"`
	MaxParallelism int    `json:"max_parallelism"`
	Env            struct {
		Runner    string `json:"BUILDKITE_TEST_ENGINE_TEST_RUNNER"`
		ByExample bool   `json:"BUILDKITE_TEST_ENGINE_SPLIT_BY_EXAMPLE"`
		Nodes     int    `json:"BUILDKITE_PARALLEL_JOB_COUNT"`
	} `json:"env"`
}

// filterFiles names the files for bktec to break into examples: those with a skipped test, and those that are too slow to balance.
func (e edge) filterFiles(c compat.Call) (any, error) {
	ctx, suite := c.Context(), c.PathValue("suite")
	return e.WithBody(c, suite, func(body []byte) (any, error) {
		var in filterRequest
		if err := compat.Decode(body, &in); err != nil {
			return nil, err
		}
		v, err := e.estimated(ctx, suite, plan{Runner: in.Env.Runner}, in.Files)
		if err != nil {
			return nil, err
		}
		skipping, err := e.skippingAnywhere(ctx, suite, v)
		nodes := int64(cmp.Or(in.MaxParallelism, in.Env.Nodes))
		total := millisOf(in.Files)
		files := slices.DeleteFunc(in.Files, func(u unit) bool {
			slow := in.Env.ByExample && nodes > 1 && 2*u.Millis*nodes > total // over half of a node's share
			return !slow && !skipping[u.source(v.Runner, "")]
		})
		return map[string][]unit{"tests": files}, err
	})
}

// skippingAnywhere returns the sources that hold a test which is skipped on some branch. bktec does not say here which it is on.
func (e edge) skippingAnywhere(ctx context.Context, suite string, v view) (map[string]bool, error) {
	var skips []*rule.Rule
	for in := (api.ListRulesIn{InSuite: api.InSuite{Suite: suite}}); ; {
		page, err := e.Services.Rules.List(ctx, in)
		if err != nil {
			return nil, err
		}
		for _, r := range page.Items {
			if r.Action == rule.Skip {
				skips = append(skips, r.Grant())
			}
		}
		if in.Cursor = page.Next; in.Cursor == "" {
			break
		}
	}
	skipping, matches := map[string]bool{}, rule.Match(skips, v.directory.Tests)
	for _, r := range v.directory.Tests {
		if matches.Covers(r) {
			skipping[v.sources.of(r)] = true
		}
	}
	return skipping, nil
}

// metadata is bktec's summary of a job, which says nothing that its uploads have not.
func (edge) metadata(c compat.Call) (any, error) {
	if err := access.Require(c.Context(), model.RoleUpload, c.PathValue("suite")); err != nil {
		return nil, err
	}
	return struct{}{}, c.Decode(&struct{}{})
}
