package partfile

import (
	"errors"
	"slices"

	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
)

// Check refuses a part that cannot be read, stored or judged.
func (p *Part) Check() error {
	switch {
	case p.Version > Version:
		return refusal.Invalid("the part has format version %d, and this sickbay reads up to %d; upgrade it", p.Version, Version)
	case p.Version < 1:
		return refusal.Invalid("it is not a part: it lacks the key %q", Key)
	case len(p.Results) > MaxResults:
		return refusal.Invalid("the part has %d results, and the limit is %d; shard the suite", len(p.Results), MaxResults)
	case p.Recovered < 0:
		return refusal.Invalid("the part's count of recovered tests is below zero")
	}
	for i := range p.Results {
		if r := &p.Results[i]; len(r.Path) == 0 || r.Micros < 0 {
			return refusal.Invalid("result %d of the part has no path, or a duration below zero", i+1)
		}
	}
	if err := p.checkOrderings(); err != nil {
		return err
	}
	if err := p.checkExecutions(); err != nil {
		return err
	}
	return p.Head.Check()
}

func (p *Part) checkOrderings() error {
	for _, ordering := range p.Orderings {
		for _, positions := range ordering.Order {
			if position, found := p.firstOutOfRange(positions); found {
				return refusal.Invalid("the order of session %.60q names result %d, which the part lacks",
					ordering.Name, position)
			}
		}
	}
	return nil
}

func (p *Part) checkExecutions() error {
	claims := 0
	for i, execution := range p.Executions {
		if position, found := p.firstOutOfRange(execution.Results); found {
			return refusal.Invalid("execution %d names result %d, which the part lacks", i+1, position)
		}
		if position, found := firstRepeated(execution.Results); found {
			return refusal.Invalid("execution %d names result %d twice", i+1, position)
		}
		if execution.Recovered < 0 {
			return refusal.Invalid("execution %d has a count of recovered tests below zero", i+1)
		}

		if execution.Results == nil {
			claims += len(p.Results)
		} else {
			claims += len(execution.Results)
		}
	}
	if claims > maxClaims {
		return refusal.Invalid("the part's executions have %d results in all, and the limit is %d; shard the suite",
			claims, maxClaims)
	}
	return nil
}

// maxClaims bounds the work of judging a part, which visits each result once for every execution that has it.
const maxClaims = 20 * MaxResults

// firstOutOfRange returns the first of some positions at which the part has no result.
func (p *Part) firstOutOfRange(positions []int) (position int, found bool) {
	for _, position := range positions {
		if position < 0 || position >= len(p.Results) {
			return position, true
		}
	}
	return 0, false
}

// firstRepeated returns the lowest position that a list has more than once.
func firstRepeated(positions []int) (position int, found bool) {
	sorted := slices.Sorted(slices.Values(positions))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return sorted[i], true
		}
	}
	return 0, false
}

// Check refuses a head that names no run, or names it badly.
func (h *Head) Check() error {
	o := h.Origin
	knownLane := h.Lane == "" || h.Lane == result.LaneRequired || h.Lane == result.LaneQuarantine
	namesRun := o.Suite != "" && o.Run != "" && !o.Started.IsZero()
	switch {
	case h.ID == "" || !namesRun:
		return refusal.Invalid("a part needs an id, and an origin with suite, run and started")
	case !o.Shard.Valid() || o.Attempt < 0:
		return refusal.Invalid("the part's shard %s or attempt %d is out of range", o.Shard, o.Attempt)
	case !knownLane:
		return refusal.Invalid("the part's lane is %.40q, and not required or quarantine", h.Lane)
	}
	if err := refusal.CheckName("a part's ID", h.ID); err != nil {
		return err
	}
	return CheckOrigin(o)
}

// CheckOrigin refuses an origin with a name that refusal.CheckName does not allow.
func CheckOrigin(o result.Origin) error {
	return errors.Join(
		refusal.CheckName("a suite", o.Suite),
		refusal.CheckName("a run's key", o.Run),
		refusal.CheckName("a variant", o.Variant),
		refusal.CheckName("a commit", o.Commit),
		refusal.CheckName("a base commit", o.Base),
		refusal.CheckName("a branch", o.Branch),
		refusal.CheckName("a default branch", o.DefaultBranch),
		refusal.CheckName("a job", o.Job),
	)
}
