package main

import (
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// redirect points all of the other vendors' clients at the script's server. It must come before any of them starts, since each defaults to its vendor's service.
func redirect(ts *testscript.TestScript, _ bool, _ []string) {
	url := ts.Getenv("SICKBAY_URL")
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		ts.Fatalf("there is no server on loopback")
	}
	for variable, path := range map[string]string{
		"BUILDKITE_TEST_ENGINE_BASE_URL": "", "BUILDKITE_TEST_ENGINE_UPLOAD_BASE_URL": "",
		"BUILDKITE_ANALYTICS_BASE_URL": "/v1/uploads", "BUILDKITE_ANALYTICS_API_URL": "/v1",
		"BUILDKITE_ANALYTICS_ENDPOINT": "/v1/uploads", "BUILDKITE_ANALYTICS_OTLP_ENDPOINT": "/v1/traces",
		"SMART_TESTS_BASE_URL": "", "LAUNCHABLE_BASE_URL": "",
	} {
		ts.Setenv(variable, url+path)
	}
	ts.Setenv("BUILDKITE_TEST_ENGINE_OIDC", "false")
}
