package buildkite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/alias"

	"github.com/go-json-experiment/json/jsontext"
)

// An upload is a body in either of its encodings.
type upload struct {
	format    string
	env, tags map[string]string
	data      []byte
}

func readUpload(c compat.Call, body []byte) (upload, error) {
	u := upload{env: map[string]string{}, tags: map[string]string{}}
	form, err := c.Form(body)
	if err != nil {
		return u, err
	}
	if form != nil {
		u.format, u.data = string(form["format"]), form["data"]
		for field, value := range form {
			if group, key, _ := strings.Cut(strings.TrimSuffix(field, "]"), "["); group == "run_env" {
				u.env[key] = string(value)
			} else if group == "tags" {
				u.tags[key] = string(value)
			}
		}
		return u, nil
	}
	var sent struct {
		Format string                    `json:"format"`
		Env    map[string]jsontext.Value `json:"run_env"`
		Tags   map[string]jsontext.Value `json:"tags"`
		Data   jsontext.Value            `json:"data"`
	}
	err = compat.Decode(body, &sent)
	return upload{cmp.Or(sent.Format, "json"), texts(sent.Env), texts(sent.Tags), sent.Data}, err
}

// texts takes numbers and booleans as they are written, and null as empty.
func texts(values map[string]jsontext.Value) map[string]string {
	all := map[string]string{}
	for key, value := range values {
		var text string
		if jsoncodec.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		all[key] = text
	}
	return all
}

// origin gives every upload the first attempt, so that none replaces another: batches and matrix legs look just like re-runs.
func (u upload) origin(suite string) (o result.Origin, err error) {
	o = result.Origin{
		Suite: suite, Run: u.env["key"], Variant: cmp.Or(u.tags["variant"], u.env["test_runner"], "buildkite"), Attempt: 1, Job: u.env["job_id"],
		Commit: u.env["commit_sha"], Branch: u.env["branch"], Platform: cmp.Or(u.env["CI"], u.env["ci"], "generic"),
	}
	if link := u.env["url"]; strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://") {
		o.URL = link
	}
	if number := u.tags["pull_request"]; number != "false" {
		o.PullRequest = number
	}
	if shard := u.tags["shard"]; shard != "" {
		if o.Shard, err = result.ParseShard(shard); err != nil {
			return o, refusal.Invalid("the tag shard is %.40q, but %v", shard, err)
		}
	}
	if o.Run == "" {
		return o, refusal.Invalid("the upload names no run; send run_env[key], which bktec takes from BUILDKITE_BUILD_ID")
	}
	return o, nil
}

func (e edge) upload(c compat.Call) (any, error) {
	ctx, caller := c.Context(), access.From(c.Context())
	if len(caller.Suites) != 1 {
		return nil, refusal.Invalid(`an upload names no suite, so its token must be for exactly one; make one with "sickbay token create --suite-id SUITE --role upload"`)
	}
	suite := caller.Suites[0]
	return e.WithBody(c, suite, func(body []byte) (any, error) {
		u, err := readUpload(c, body)
		if err != nil {
			return nil, err
		}
		o, err := u.origin(suite)
		if err == nil {
			o, err = e.Settle(ctx, o)
		}
		if err != nil {
			return nil, err
		}
		receipt, err := e.record(ctx, u, o)
		return map[string]any{
			"id": uuidOf(compat.PartID(o, u.data)), "run_id": uuidOf(suite + "\n" + o.Run), "queued": receipt.Counts.Tests, "skipped": 0, "errors": []string{},
			"run_url": e.link(c, "/suites/"+url.PathEscape(suite)+"/runs/"+url.PathEscape(o.Run)),
		}, err
	})
}

func uuidOf(text string) string { return uuid(fmt.Sprintf("%.10x", sha256.Sum256([]byte(text)))) }

func (e edge) record(ctx context.Context, u upload, o result.Origin) (api.Receipt, error) {
	report, aliases, err := e.read(ctx, u, o.Suite)
	if status := api.StatusOf(err); status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
		// The clients only warn of a refusal, and the run's other parts must not pass for the whole.
		lost := result.Report{Errors: []result.Error{{Message: "an upload was refused, so its results are unknown", Detail: err.Error()}}}
		_, failure := e.Record(ctx, compat.PartID(o, u.data), o, result.Part{Report: lost})
		return api.Receipt{}, cmp.Or(failure, err)
	}
	if u.format == "json" && len(report.Results) == 0 { // a collector sends such a batch when bktec only lists the tests
		return api.Receipt{}, err
	}
	// Aliases come first: one that was missing could make a shared name look like one test's.
	if err == nil {
		err = e.Services.VendorState.AddAliases(ctx, o.Suite, aliases)
	}
	if err == nil && u.env["collector"] == "bktec" {
		report, o.Attempt, err = e.afterEarlierRounds(ctx, report, o)
	}
	if err != nil {
		return api.Receipt{}, err
	}
	// One batch or file may hold only skipped tests. A run that holds nothing else still blocks.
	part := result.Part{Report: report, MayBeEmpty: len(report.Results) > 0 || report.Fragment}
	return e.Record(ctx, compat.PartID(o, u.data), o, part)
}

// read returns an upload's results, as tests of the suite, and what its client calls them.
func (e edge) read(ctx context.Context, u upload, suite string) (result.Report, []model.Alias, error) {
	place := alias.WorkingFolder{Dir: u.env["cwd"], Prefix: u.env["location_prefix"]}
	if len(u.data) == 0 {
		return result.Report{}, nil, refusal.Invalid("the upload has no results; send them as data")
	}
	if u.format != "json" {
		report, err := compat.ReadReport(u.data)
		if err != nil {
			return report, nil, err
		}
		place.Locate(report.Results)
		err = e.Link(ctx, suite, report.Results)
		if u.format != "junit" {
			return report, nil, err
		}
		return report, junitAliases(u.data, report.Results), err
	}
	report, named, err := readExecutions(u.data, place)
	if err != nil {
		return report, nil, err
	}
	guesses := make([]result.Test, len(named))
	for i, n := range named {
		guesses[i] = n.Test
	}
	err = e.Link(ctx, suite, report.Results)
	aliases := make([]model.Alias, len(named))
	for i, n := range named {
		aliases[i] = model.Alias{TestID: n.ID(), Scope: n.key.Scope, Name: n.key.Name, Guessed: n.Equal(guesses[i]) && n.Style != result.StylePython}
	}
	return report, aliases, err
}
