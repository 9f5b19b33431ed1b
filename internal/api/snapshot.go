package api

import (
	"sickbay/internal/core/result"
)

// SnapshotIn asks for the rules that a run's attempt started with, or else for those of now.
type SnapshotIn struct {
	InSuite
	Branch      string `query:"branch"`
	Run         string `query:"run"`
	Attempt     int    `query:"attempt"`
	Job         string `query:"job"`
	Variant     string `query:"variant" doc:"Without it, guards get no facts, and excuse nothing"`
	Trustworthy bool   `query:"trustworthy" doc:"A trusted token would make the job's run trusted"`
}

// NewSnapshotIn asks for the rules of a job.
func NewSnapshotIn(o result.Origin, ownHistory bool) SnapshotIn {
	return SnapshotIn{InSuite{o.Suite}, o.Branch, o.Run, o.Attempt, o.Job, o.Variant, o.Trustworthy(ownHistory)}
}
