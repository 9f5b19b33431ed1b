package gate

import (
	"slices"
	"time"

	"sickbay/internal/core/result"
)

// Facts are all that a verdict depends on, besides the parts. They are plain data, which the caller gathers.
//
// A caller answers EarlierBuildsQuestions before it judges. The other facts are costly and seldom needed, so a
// verdict names them in its Needs, and the caller gathers them and judges again. A question to the history that
// is left unanswered blocks.
type Facts struct {
	Local LocalFacts

	// NoHistory means that there is no history to ask, so that a build is compared with nothing.
	NoHistory bool
	// ReceivedBy, unless it is zero, leaves out of the comparison the results that reached the history later.
	// A history sets it, so that its verdicts last. A gate does not, since it must see all that there is.
	ReceivedBy time.Time
	// Ungated means that the verdict is a history's own, on a build of which no gate has told it anything.
	Ungated bool

	// Baselines holds the tests that runs are expected to have. An empty list says that the history knows of none.
	Baselines map[BaselineKey][]Expected
	// EarlierBuilds holds, by suite, the last trusted builds of the workflow, newest first.
	EarlierBuilds map[string][]EarlierBuild
}

// LocalFacts are those that only the job which gates a build can know. It tells them to the history, so that
// every reader agrees with it. The zero value says that nothing is known of them.
type LocalFacts struct {
	Variants     []string `json:"variants,omitempty" doc:"Those that the build must have"`
	OnlyVariants bool     `json:"onlyVariants,omitzero" doc:"If any variants are named, no other decides the build"`
	Jobs         *string  `json:"jobs,omitzero" doc:"How the build's jobs ended, as --jobs takes it"`
	Subset       bool     `json:"subset,omitzero" doc:"The build is meant to have only some of its suite's tests and jobs"`
	Consent      bool     `json:"consent,omitzero" doc:"The user agrees to excuse failures on reports alone"`

	Labels    *PullRequestLabels `json:"labels,omitzero" doc:"The pull request's, if a part relied on one and the gate can ask"`
	Ancestors []string           `json:"ancestors,omitempty" maxItems:"1000" doc:"The build's commit and those before it"`
	Checkout  []SourceNote       `json:"checkout,omitempty" doc:"What the source says of the tests that a run lacks"`

	Unsent []UnsentPart  `json:"unsent,omitempty" doc:"Parts that the gate's machine could not send"`
	Losses []LostResults `json:"losses,omitempty" doc:"Other signs that results were lost on their way"`

	BaselineFailure      *HistoryFailure `json:"baselineFailure,omitzero" doc:"Why the gate got no baseline"`
	EarlierBuildsFailure *HistoryFailure `json:"earlierBuildsFailure,omitzero" doc:"Why the gate got no earlier builds"`
}

// countsVariant reports whether a variant's run has a say in the verdict on the build.
func (l LocalFacts) countsVariant(variant string) bool {
	restricted := l.OnlyVariants && len(l.Variants) > 0
	return !restricted || slices.Contains(l.Variants, variant)
}

// jobResults returns the text of --jobs, or "" if it was not given.
func (l LocalFacts) jobResults() string {
	if l.Jobs == nil {
		return ""
	}
	return *l.Jobs
}

// Rewrite returns the facts with all their free text passed through a function, such as one that strips secrets.
func (l LocalFacts) Rewrite(replace func(string) string) LocalFacts {
	if l.Jobs != nil {
		l.Jobs = new(replace(*l.Jobs))
	}
	if l.Labels != nil {
		l.Labels = new(*l.Labels)
		l.Labels.Unknown = replace(l.Labels.Unknown)
	}

	l.Losses = slices.Clone(l.Losses)
	for i, loss := range l.Losses {
		l.Losses[i] = LostResults{Message: replace(loss.Message), Advice: replace(loss.Advice)}
	}

	l.BaselineFailure = l.BaselineFailure.rewrite(replace)
	l.EarlierBuildsFailure = l.EarlierBuildsFailure.rewrite(replace)
	return l
}

// An UnsentPart is a job's part that is kept on its machine. The history may never have heard of that job.
type UnsentPart struct {
	ID     string        `json:"id"`
	Origin result.Origin `json:"origin"`
	Lane   result.Lane   `json:"lane,omitempty" enum:"required,quarantine"`
}

// LostResults is a sign that some of a build's results never reached the history.
type LostResults struct {
	Message string `json:"message"`
	Advice  string `json:"advice,omitempty"`
}

// A HistoryFailure says why the history did not answer a question.
type HistoryFailure struct {
	Cause     string `json:"cause"`
	Refused   bool   `json:"refused,omitzero" doc:"The history would not let the gate read the suite"`
	Anonymous bool   `json:"anonymous,omitzero" doc:"The gate had no token"`
}

func (f *HistoryFailure) rewrite(replace func(string) string) *HistoryFailure {
	if f == nil {
		return nil
	}
	return &HistoryFailure{Cause: replace(f.Cause), Refused: f.Refused, Anonymous: f.Anonymous}
}

// notAsked stands for the failure where a caller has given neither an answer nor a reason.
var notAsked = &HistoryFailure{Cause: "it was not asked"}

// Needs are the facts that a verdict called for, and was not given.
type Needs struct {
	Baselines []BaselineQuestion
	// LabelsOf is a part that relied on a label of its pull request. With no word on the labels, it is taken to be still there.
	LabelsOf *RecordedPart
}

// Any reports whether gathering more facts could change the verdict.
func (n Needs) Any() bool {
	return len(n.Baselines) > 0 || n.LabelsOf != nil
}

// trustedIfAny returns the trusted ones of some parts, or all if none is.
// Anyone who can upload can add a part to a build, and that must not change what a trusted build is compared with.
func trustedIfAny(parts []*RecordedPart) []*RecordedPart {
	trusted := slices.DeleteFunc(slices.Clone(parts), func(part *RecordedPart) bool { return !part.Trusted })
	if len(trusted) == 0 {
		return parts
	}
	return trusted
}

// jointOrigin returns the origin that stands for some parts in a question to the history: that of the first, with the
// start of the last. Runs that started after that are left out, so an early part or a slow clock hides none.
func jointOrigin(parts []*RecordedPart) result.Origin {
	parts = trustedIfAny(parts)
	byStart := func(a, b *RecordedPart) int { return a.Origin.Started.Compare(b.Origin.Started) }

	origin := slices.MinFunc(parts, byStart).Origin
	origin.Started = slices.MaxFunc(parts, byStart).Origin.Started
	return origin
}
