package cli

import (
	"context"
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// testID returns the present ID of the one test that an argument means.
func (a *app) testID(ctx context.Context, history *client.Client, text string) (string, error) {
	return resolveTest(ctx, history, api.ListTestsIn{InSuite: a.inSuite(ctx), Test: text})
}

// ruleTestID returns the ID that a rule for an argument is to name. An ID stays as it is given, even a former one,
// since a rule covers only the name that a test runs under.
func (a *app) ruleTestID(ctx context.Context, history *client.Client, text string) (string, error) {
	if result.IsID(text) {
		return text, nil
	}
	return a.testID(ctx, history, text)
}

// resolveTest asks a history which test a name means. An ID need not be known, as a test may be yet to be recorded.
func resolveTest(ctx context.Context, history *client.Client, in api.ListTestsIn) (string, error) {
	if in.Test == "" {
		return "", nil
	}
	fits, err := client.List(ctx, history, api.ListTests, in, 0)
	if err != nil {
		return "", err
	}

	switch {
	case len(fits) == 1:
		return fits[0].ID, nil
	case result.IsID(in.Test):
		return in.Test, nil
	case len(fits) == 0:
		const message = `the suite %s has recorded no test named %q; "sickbay tests list --search" finds one by part of its name`
		return "", fmt.Errorf(message, in.Suite, in.Test)
	}
	tests := api.Each(fits, func(t api.Test) result.Test { return t.Case.Test() })
	return "", fmt.Errorf("%q fits several tests, so give one's ID: %s", in.Test, rule.ListChoices(tests))
}
