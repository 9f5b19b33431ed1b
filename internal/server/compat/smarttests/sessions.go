package smarttests

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/vendorstate"
)

// A build is what the client calls one: a commit under a name, as it is kept for its sessions.
// Only it has the commit and the branch.
type build struct {
	ID      int64         `json:"id"`
	Created time.Time     `json:"created"`
	Origin  result.Origin `json:"origin"`
	// Trusted says whether its token was. A trusted job must not vouch for a build that another named.
	Trusted bool `json:"trusted"`
}

// A session is one run of tests on a build, as it is kept until its reports and its gate come.
type session struct {
	ID      int64         `json:"id"`
	Build   string        `json:"build"`
	BuildID int64         `json:"buildId"`
	Origin  result.Origin `json:"origin"`
}

func buildTopic(name string) string { return "smart-tests build " + name }

func sessionTopic(id string) string { return "smart-tests session " + id }

// noBuild is the name that the client uses with --no-build.
const noBuild = "nameless"

// newID returns a number, as the client needs. It is random so that it stays unique when histories are merged.
func newID() int64 { return 1 + rand.Int64N(1<<48) }

type links []struct {
	URL  string `json:"url"`
	Kind string `json:"kind"`
}

// describe gives an origin the pull request and the address that the links name.
func (all links) describe(o *result.Origin) {
	for _, link := range all {
		switch {
		case link.Kind == "GITHUB_PULL_REQUEST":
			o.PullRequest = path.Base(link.URL)
		case strings.HasPrefix(link.URL, "https://"), strings.HasPrefix(link.URL, "http://"):
			o.URL = link.URL
		}
	}
}

func (e edge) addBuild(c compat.Call) (any, error) {
	var in struct {
		Name    string `json:"buildNumber"`
		Branch  string `json:"lineage"`
		Links   links  `json:"links"`
		Commits []struct {
			Repository string `json:"repositoryName"`
			Hash       string `json:"commitHash"`
		} `json:"commitHashes"`
	}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	if in.Name == "" {
		return nil, refusal.Invalid("a build needs a name; pass --build")
	}
	if err := refusal.CheckName("a build", in.Name); err != nil {
		return nil, err
	}

	b := build{
		ID:      newID(),
		Created: e.Services.Now().UTC(),
		Origin:  result.Origin{Branch: in.Branch},
		Trusted: access.From(c.Context()).Trusted,
	}
	in.Links.describe(&b.Origin)
	for _, commit := range in.Commits { // the rest are of submodules
		if b.Origin.Commit == "" || commit.Repository == "." {
			b.Origin.Commit = commit.Hash
		}
	}
	if err := partfile.CheckOrigin(b.Origin); err != nil {
		return nil, err
	}
	err := e.Services.VendorState.Post(c.Context(), c.PathValue("suite"), buildTopic(in.Name), b)
	return map[string]int64{"id": b.ID}, err
}

// build returns the latest build that has the name in a call's path.
func (e edge) build(c compat.Call) (build, error) {
	name := c.PathValue("build")
	builds, err := vendorstate.Posted[build](c.Context(), e.Services.VendorState, c.PathValue("suite"), buildTopic(name))
	switch {
	case err != nil, len(builds) == 0 && name == noBuild:
		return build{Created: time.Unix(0, 0).UTC()}, err
	case len(builds) == 0:
		const message = `there is no build %.100q from the last week; run "smart-tests record build" first`
		return build{}, refusal.NotFound(message, name)
	}
	return builds[len(builds)-1], nil
}

// getBuild gives the time before which the client takes a report for stale.
func (e edge) getBuild(c compat.Call) (any, error) {
	b, err := e.build(c)
	return map[string]any{"id": b.ID, "createdAt": b.Created.Format(time.RFC3339)}, err
}

func (e edge) addSession(c compat.Call) (any, error) {
	var in struct {
		Suite   string            `json:"testSuite"`
		Flavors map[string]string `json:"flavors"`
		Links   links             `json:"links"`
	}
	b, err := e.build(c)
	if err != nil {
		return nil, err
	}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}

	s := session{ID: newID(), Build: c.PathValue("build"), BuildID: b.ID}
	o := b.Origin
	o.Suite = c.PathValue("suite")
	o.Run = fmt.Sprint(s.Build, "-", s.ID)
	o.Attempt = 1 // With one attempt, none of a session's reports replaces another.
	o.Platform = "smart-tests"
	o.Subset = in.Flavors["subset"] == "true"
	o.Variant = cmp.Or(in.Suite, "smart-tests")
	for _, flavor := range slices.Sorted(maps.Keys(in.Flavors)) {
		o.Variant += " " + flavor + "=" + in.Flavors[flavor]
	}
	in.Links.describe(&o)
	if s.Origin, err = e.Settle(c.Context(), o); err != nil {
		return nil, err
	}
	if vouched := b.Trusted && access.From(c.Context()).Trusted; !vouched && s.Origin.Event != result.EventPullRequest {
		s.Origin.Event = ""
	}
	return s.reply(), e.Services.VendorState.Post(c.Context(), o.Suite, sessionTopic(fmt.Sprint(s.ID)), s)
}

// run names the run that the session's reports are recorded in.
func (s session) run() api.RunIn {
	return api.RunIn{InSuite: api.InSuite{Suite: s.Origin.Suite}, Run: s.Origin.Run}
}

func (s session) reply() any {
	return map[string]any{"id": s.ID, "buildId": s.BuildID, "buildNumber": s.Build, "isObservation": false}
}

func (e edge) session(c compat.Call, id string) (session, error) {
	found, err := vendorstate.Posted[session](c.Context(), e.Services.VendorState, c.PathValue("suite"), sessionTopic(id))
	if err != nil {
		return session{}, err
	}
	if len(found) == 0 {
		const message = `there is no session %.40q from the last week; "smart-tests record session" makes one`
		return session{}, refusal.NotFound(message, id)
	}
	return found[0], nil
}

func (e edge) getSession(c compat.Call) (any, error) {
	s, err := e.session(c, c.PathValue("session"))
	return s.reply(), err
}
