package cli

import (
	"io"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/job/recorder"
)

// A judgement is a verdict, with the suites that the commands in its advice have to name.
type judgement struct {
	verdict gate.Verdict
	// ruleSuite is the suite in which a stored rule would excuse a failure, or "" if no server keeps rules.
	ruleSuite string
	// entrySuite is the suite that a new entry has to name, or "".
	entrySuite string
	// trust is what the history made of the job, if that was stored.
	trust *result.TrustStatus
}

// ruleSuiteIn returns a suite if a history is a server's, whose rules reach the next job, and else "".
func ruleSuiteIn(history recorder.Connection, suite string) string {
	if !history.Client.Remote {
		return ""
	}
	return suite
}

// judgementOfJob returns the judgement of a job that was judged here, by the manifest and by its history's rules.
func judgementOfJob(a *app, j *recorder.Recording, v gate.Verdict) judgement {
	return judgement{
		verdict:    v,
		ruleSuite:  ruleSuiteIn(j.Connection, j.Origin.Suite),
		entrySuite: a.lookup().SuiteForEntries(),
		trust:      j.Trust,
	}
}

// options returns how to show the judgement on w.
func (j judgement) options(a *app, w io.Writer) render.Options {
	o := a.renderOptions(w)
	o.Suite = j.ruleSuite
	o.Trust = j.trust
	o.ManifestFlags = a.manifestFlags(j.entrySuite)
	return o
}

// manifestFlags returns the flags that another command needs to find the same manifest, and a suite's entries in it.
func (a *app) manifestFlags(entrySuite string) []string {
	var flags []string
	if a.dir != "" {
		flags = append(flags, "-C", a.dir)
	}
	if entrySuite != "" {
		flags = append(flags, "--suite-id", entrySuite)
	}
	if a.manifest != "" {
		flags = append(flags, "--manifest", a.manifest)
	}
	return flags
}
