package result

import "time"

// A BlameKind says whose a failure is.
type BlameKind string

const (
	// BlameNew is for a failure that came with the change.
	BlameNew BlameKind = "new"
	// BlameKnownFlake is for a failure of a kind that the test is proven to have by chance.
	BlameKnownFlake BlameKind = "known-flake"
	// BlameInherited is for a failure that the base commit has too.
	BlameInherited BlameKind = "inherited"
	// BlameUnknown is for a failure of which the history cannot tell.
	BlameUnknown BlameKind = "unknown"
)

// A Blame says whose a blocking failure is. It changes no verdict.
type Blame struct {
	Kind    BlameKind `json:"kind" enum:"new,known-flake,inherited,unknown"`
	Message string    `json:"message" doc:"The same in sentences, with the reasons"`

	Base     string `json:"base,omitempty" doc:"The commit without the change"`
	Compared string `json:"compared,omitempty" doc:"The commit whose trusted runs were compared: the base, or its nearest ancestor that has one"`

	// The rest is about an inherited failure.

	LastGood string    `json:"lastGood,omitempty" doc:"The last commit whose trusted runs did not have the failure. Left out if the history does not reach it"`
	FirstBad string    `json:"firstBad,omitempty" doc:"The first commit whose trusted runs had it"`
	Since    time.Time `json:"since,omitzero" doc:"When the first of those runs started"`
	FixedAt  string    `json:"fixedAt,omitempty" doc:"A commit after the base, on which the target branch passes the test again"`
}
