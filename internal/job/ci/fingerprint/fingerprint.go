// Package fingerprint describes the environment that tests run in, so that a
// passing and a failing run can be compared. It never holds a secret.
package fingerprint

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/redact"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// keptVariables are the variables that a fingerprint has, besides those that SICKBAY_FINGERPRINT_ENV lists.
var keptVariables = []string{
	"CI", "NODE_ENV", "RAILS_ENV", "RACK_ENV", "APP_ENV",
	"GOMAXPROCS", "GOMEMLIMIT", "GOGC", "GODEBUG", "GOEXPERIMENT", "CGO_ENABLED",
	"PYTHONHASHSEED", "PYTHONOPTIMIZE", "UV_THREADPOOL_SIZE", "OMP_NUM_THREADS",
	"BROWSER", "HEADLESS", "RUNNER_ENVIRONMENT",
}

// Take returns the fingerprint of this machine and a project, whose runtimes have been asked for their versions.
// The test command, if there is one, is only looked at for secrets.
func Take(ctx context.Context, in checkout.Repo, env process.Env, runtimes Runtimes, command ...string) map[string]string {
	facts := machineFacts(env)
	for name, version := range runtimes {
		facts[runtimePrefix+name] = version
	}
	addProjectFacts(ctx, facts, in, env)
	addVariables(facts, env)

	withoutSecrets := redact.With(env, command...)
	for key, value := range facts {
		if value == "" {
			delete(facts, key)
		} else {
			facts[key] = withoutSecrets(value)
		}
	}
	return facts
}

// addVariables adds the variables that may bear on a test. It leaves out any that is named like a secret.
func addVariables(facts map[string]string, env process.Env) {
	isSeparator := func(c rune) bool { return c == ',' || c == ' ' }
	asked := strings.FieldsFunc(env.Get("SICKBAY_FINGERPRINT_ENV"), isSeparator)
	for _, name := range slices.Concat(asked, keptVariables) {
		if !redact.IsSecretName(name) {
			facts["env."+name] = env.Get(name)
		}
	}
}
