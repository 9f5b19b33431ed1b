package access

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// CheckIssuer refuses one whose keys would cross a network in the clear.
func CheckIssuer(issuer string) error {
	if u, err := url.Parse(issuer); err == nil && u.Host != "" {
		if address, _ := netip.ParseAddr(u.Hostname()); u.Scheme == "https" || u.Scheme == "http" && address.IsLoopback() {
			return nil
		}
	}
	return refusal.Invalid("the issuer %.100q is not an https address", issuer)
}

// Issuers remembers the keys of those that suites trust. The zero value is ready to use.
type Issuers struct{ providers sync.Map }

func (i *Issuers) provider(ctx context.Context, issuer string) (*oidc.Provider, error) {
	if known, ok := i.providers.Load(issuer); ok {
		return known.(*oidc.Provider), nil
	}
	p, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: 4 * time.Second}), issuer)
	if err == nil {
		i.providers.Store(issuer, p)
	}
	return p, err
}

// claims are those of GitHub Actions and of GitLab that matter here. A subject's form can change, so it is never read.
type claims struct {
	Issuer   string       `json:"iss"`
	Audience jwt.Audience `json:"aud"`
	Ref      string       `json:"ref"`
	RefType  string       `json:"ref_type"`
	// Protected is "true" or true.
	Protected any `json:"ref_protected"`

	RepositoryID string `json:"repository_id"`
	Repository   string `json:"repository"`
	Event        string `json:"event_name"`
	HeadRef      string `json:"head_ref"`
	BaseRef      string `json:"base_ref"`

	ProjectID string `json:"project_id"`
	Project   string `json:"project_path"`
	Source    string `json:"pipeline_source"`
}

func (c claims) within(t model.Trust) bool {
	return t.Issuer == c.Issuer && t.RepositoryID == cmp.Or(c.RepositoryID, c.ProjectID) && c.Audience.Contains(t.Audience)
}

// job returns what the issuer vouches for.
func (c claims) job() *Claimed {
	branch, isBranch := strings.CutPrefix(c.Ref, "refs/heads/")
	if !isBranch && (c.RefType != "branch" || c.ProjectID == "") {
		branch = ""
	}
	switch event := cmp.Or(c.Event, c.Source); {
	case strings.HasPrefix(event, "pull_request"):
		// Its ref may be the target's, and its head may be a fork's.
		if event != "pull_request" {
			c.HeadRef = "fork:" + c.HeadRef
		}
		return &Claimed{c.HeadRef, result.EventPullRequest}
	case event == "merge_request_event":
		return &Claimed{branch, result.EventPullRequest}
	case event == "merge_group":
		return &Claimed{result.QueuedFor(branch), result.EventMergeQueue}
	case event == string(result.EventPush), event == string(result.EventSchedule):
		return &Claimed{branch, result.Trigger(event)}
	}
	return &Claimed{Branch: branch}
}

// Claimed is what CI itself says of a job. It takes the place of what the job says.
type Claimed struct {
	Branch string
	Event  result.Trigger
}

// authenticateJob returns the caller who has an OIDC token: an uploader to the suites that trust its repository.
func (s Service) authenticateJob(ctx context.Context, raw string) (Caller, error) {
	refuse := func(format string, args ...any) (Caller, error) {
		return Caller{}, refusal.Unidentified("the OIDC token "+format, args...)
	}
	// The claims are read before they are verified only to find who trusts them, so that no stranger's issuer is ever called.
	var c claims
	token, err := jwt.ParseSigned(raw, []jose.SignatureAlgorithm{jose.RS256})
	if err != nil || token.UnsafeClaimsWithoutVerification(&c) != nil {
		return refuse("cannot be read")
	}
	suites, err := s.store.Suites(ctx)
	if err != nil {
		return Caller{}, err
	}
	if suites = slices.DeleteFunc(suites, func(suite model.Suite) bool { return !slices.ContainsFunc(suite.Trusts, c.within) }); len(suites) == 0 {
		return refuse(`is of the repository %.40q at %.100q for %.100q, which no suite trusts; see "sickbay suite trust"`, cmp.Or(c.RepositoryID, c.ProjectID), c.Issuer, strings.Join(c.Audience, " "))
	}
	provider, err := s.issuers.provider(ctx, c.Issuer)
	if err != nil {
		return Caller{}, fmt.Errorf("reaching the OIDC issuer %s: %w", c.Issuer, err)
	}
	if _, err := provider.Verifier(&oidc.Config{SkipClientIDCheck: true, Now: s.now}).Verify(ctx, raw); err != nil { // within has checked the audience
		return refuse("is not valid: %v", err)
	}

	job := c.job()
	caller := Caller{Rights: model.Rights{Name: cmp.Or(c.Repository, c.Project), Role: model.RoleUpload, Trusted: job.Branch != ""}, Claimed: job}
	for _, suite := range suites {
		// Whoever can open a pull request can push its branch, and would get the same token.
		guarded := job.Branch == suite.Trunk() || job.Event == result.EventMergeQueue || fmt.Sprint(c.Protected) == "true"
		caller.Suites, caller.Trusted = append(caller.Suites, suite.ID), caller.Trusted && guarded && job.Event != result.EventPullRequest
	}
	return caller, nil
}
