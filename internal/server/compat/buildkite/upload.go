package buildkite

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/compat"
)

// upload stores the results that a collector or bktec sends, in the one suite that its token is for.
func (e edge) upload(c compat.Call) (any, error) {
	ctx := c.Context()
	suites := access.From(ctx).Suites
	if len(suites) != 1 {
		return nil, refusal.Invalid("an upload names no suite, so its token must be for exactly one; " +
			`make one with "sickbay token create --suite-id SUITE --role upload"`)
	}
	suite := suites[0]

	return e.WithBody(c, suite, func(body []byte) (any, error) {
		u, err := readUpload(c, body)
		if err != nil {
			return nil, err
		}
		origin, err := u.origin(suite)
		if err != nil {
			return nil, err
		}
		origin, err = e.Settle(ctx, origin)
		if err != nil {
			return nil, err
		}
		receipt, err := e.record(ctx, u, origin)
		if err != nil {
			return nil, err
		}

		return map[string]any{
			"id":      uuidFromHash(compat.PartID(origin, u.data)),
			"run_id":  uuidFromHash(suite + "\n" + origin.Run),
			"run_url": e.link(c, "/suites/"+url.PathEscape(suite)+"/runs/"+url.PathEscape(origin.Run)),
			"queued":  receipt.Counts.Tests,
			"skipped": 0,
			"errors":  []string{},
		}, nil
	})
}

// uuidFromHash returns a UUID that is the same for the same text.
func uuidFromHash(text string) string {
	return uuid(fmt.Sprintf("%.10x", sha256.Sum256([]byte(text))))
}

// record stores an upload as a part, with the names that its client has for its tests.
func (e edge) record(ctx context.Context, u upload, origin result.Origin) (api.Receipt, error) {
	report, aliases, err := e.readResults(ctx, u, origin.Suite)
	if err != nil {
		return api.Receipt{}, e.recordIfRefused(ctx, u, origin, err)
	}
	// A collector sends an empty batch when bktec only lists the tests.
	if u.format == collectorFormat && len(report.Results) == 0 {
		return api.Receipt{}, nil
	}

	// The aliases are stored first: one that was missing could make a shared name look like one test's.
	if err := e.Services.VendorState.AddAliases(ctx, origin.Suite, aliases); err != nil {
		return api.Receipt{}, err
	}
	if u.env["collector"] == "bktec" {
		report, origin.Attempt, err = e.afterEarlierRounds(ctx, report, origin)
		if err != nil {
			return api.Receipt{}, err
		}
	}

	// One batch or file may hold only skipped tests. A run that holds nothing else still blocks.
	part := result.Part{Report: report, MayBeEmpty: len(report.Results) > 0 || report.Fragment}
	return e.Record(ctx, compat.PartID(origin, u.data), origin, part)
}

// recordIfRefused stores a part that blocks, if an upload's results were refused, and returns the error for the client.
// The clients only warn of a refusal, and the run's other parts must not pass for the whole.
func (e edge) recordIfRefused(ctx context.Context, u upload, origin result.Origin, cause error) error {
	status := api.StatusOf(cause)
	if status != http.StatusBadRequest && status != http.StatusUnprocessableEntity {
		return cause
	}

	lost := result.Error{Message: "an upload was refused, so its results are unknown", Detail: cause.Error()}
	part := result.Part{Report: result.Report{Errors: []result.Error{lost}}}
	if _, err := e.Record(ctx, compat.PartID(origin, u.data), origin, part); err != nil {
		return err
	}
	return cause
}

// readResults returns an upload's results, as tests of the suite, and what its client calls them.
func (e edge) readResults(ctx context.Context, u upload, suite string) (result.Report, []model.Alias, error) {
	if len(u.data) == 0 {
		return result.Report{}, nil, refusal.Invalid("the upload has no results; send them as data")
	}
	if u.format == collectorFormat {
		return e.readCollectorBatch(ctx, u, suite)
	}

	report, err := compat.ReadReport(u.data)
	if err != nil {
		return result.Report{}, nil, err
	}
	u.workingFolder().Locate(report.Results)
	if err := e.Link(ctx, suite, report.Results); err != nil {
		return result.Report{}, nil, err
	}
	if u.format == junitFormat {
		return report, junitAliases(u.data, report.Results), nil
	}
	return report, nil, nil
}

// readCollectorBatch is readResults for the collectors' own format, in which a test's identity must be guessed from its key.
func (e edge) readCollectorBatch(ctx context.Context, u upload, suite string) (result.Report, []model.Alias, error) {
	report, keyed, err := readExecutions(u.data, u.workingFolder())
	if err != nil {
		return result.Report{}, nil, err
	}
	guesses := make([]result.Test, len(keyed))
	for i, r := range keyed {
		guesses[i] = r.Test
	}
	if err := e.Link(ctx, suite, report.Results); err != nil {
		return result.Report{}, nil, err
	}

	aliases := make([]model.Alias, len(keyed))
	for i, r := range keyed {
		// An identity stays a guess unless a known test has replaced it. pytest's node ID leaves nothing to guess.
		isGuess := r.Equal(guesses[i]) && r.Style != result.StylePython
		aliases[i] = model.Alias{TestID: r.ID(), Scope: r.key.Scope, Name: r.key.Name, Guessed: isGuess}
	}
	return report, aliases, nil
}
