package server_test

import (
	"fmt"
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
)

const intake = " /intake/organizations/acme/workspaces/shop"

// session records some reports and events, each as junitOf takes them, and returns the session's ID. A report "?" cannot be read.
func (f foreigner) session(settings, events string, reports ...string) int64 {
	f.Helper()
	id := decoded[struct{ ID int64 }](f, f.send("POST"+intake+"/builds/b/test_sessions", settings, 200, "")).ID
	path := fmt.Sprint("POST", intake, "/builds/b/test_sessions/", id)
	for _, report := range reports {
		switch report {
		case "?":
			f.form(path+"/test_result_file", 422, `"reason"`, "file", "<testsuite")
		case "":
			f.form(path+"/test_result_file", 200, "", "file", "<testsuites/>")
		default:
			f.form(path+"/test_result_file", 200, "", "file", junitOf(strings.Fields(report)...))
		}
	}
	var batch []string
	for test := range strings.FieldsSeq(events) {
		name, failed := strings.CutSuffix(test, "!")
		batch = append(batch, fmt.Sprintf(`{"testPath": [{"type": "class", "name": "cart"}, {"type": "testcase", "name": %q}], "status": %d}`, name, map[bool]int{false: 1}[failed]))
	}
	f.send(path+"/events", `{"events": [`+strings.Join(batch, ",")+"]}", 200, "")
	return id
}

func (f foreigner) gate(id int64, status, words string) {
	f.Helper()
	reply := f.send(fmt.Sprint("GET", intake, "/gate?session-id=", id), "", 200, words)
	equal(f, reply, decoded[struct{ Status string }](f, reply).Status, status)
}

func TestSmartTestsGate(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		const form, build = "Bearer v1:acme/shop:%s", `{"buildNumber": "b", "lineage": "main", "commitHashes": [{"commitHash": "abc"}]}`
		ci := s.foreigner(form, model.RoleUpload, true)
		ci.send("POST"+intake+"/builds/b/test_sessions", "{}", 404, "record build")
		ci.send("POST"+intake+"/builds", build, 200, `"id"`)
		ci.gate(ci.session("{}", "a b c", "a b", "c"), "PASSED", "")
		s.rule(api.NewRule{Target: api.Target{TestID: idOf("a")}})

		// These sessions are untrusted, so none becomes the baseline.
		pull := s.foreigner(form, model.RoleUpload, false)
		pull.gate(pull.session("{}", "a! b c", "a! b", "c"), "PASSED", `"quarantinedFailures":1`)
		pull.gate(pull.session("{}", "a! b! c", "a! b!", "c"), "FAILED", idOf("b"))
		pull.gate(pull.session("{}", "a! b", "a! b"), "FAILED", "lacks 1 of the tests")
		pull.gate(pull.session(`{"flavors": {"subset": "true"}}`, "a! b", "a! b"), "PASSED", "")
		pull.gate(pull.session("{}", ""), "FAILED", "no test ran")
		pull.gate(pull.session("{}", "a", "a b"), "FAILED", "only 1 came as events")
		pull.gate(pull.session("{}", "a b", "a"), "FAILED", "hold only 1")
		pull.gate(pull.session("{}", "a b!", "a b"), "FAILED", "only 0 in the session's reports")
		pull.gate(pull.session("{}", "a b! c", "a! b c"), "FAILED", "and not in the session's reports")
		pull.gate(pull.session("{}", "a", "a", "?"), "FAILED", "was refused")
		pull.gate(pull.session("{}", "a", "a", ""), "FAILED", "no test ran")
		pull.gate(1, "FAILED", "there is no session")

		eventsOnly := pull.session("{}", "a b")
		for range 2 {
			pull.gate(eventsOnly, "FAILED", "no report that sickbay can read")
		}
		equal(t, "results kept", s.runOf(fmt.Sprint("b-", eventsOnly)).Counts.Tests, 2)

		// A trusted gate does not vouch for events that an untrusted job sent.
		mixed := ci.session("{}", "")
		pull.send(fmt.Sprint("POST", intake, "/builds/b/test_sessions/", mixed, "/events"), `{"events": [{"testPath": [{"name": "a"}]}]}`, 200, "")
		ci.gate(mixed, "FAILED", "")
		equal(t, "trusted", s.runOf(fmt.Sprint("b-", mixed)).Trusted, false)

		// A trusted job does not vouch for a build that an untrusted one named.
		pull.send("POST"+intake+"/builds", build, 200, "")
		good := ci.session("{}", "a", "a")
		equal(t, "trusted", s.runOf(fmt.Sprint("b-", good)).Trusted, false)

		ci.gate(good, "PASSED", "")
		foreigner{s, ""}.gate(good, "FAILED", "token")
		reader := s.foreigner(form, model.RoleRead, false)
		reader.gate(good, "FAILED", "role upload")
		reader.send("GET"+intake+"/verification", "", 401, `"reason"`)
		ci.send("POST"+intake+"/subset", "{}", 404, `"reason"`)
		ci.send("GET /intake/organizations/a/workspaces/b/c/gate", "", 200, "FAILED")
		equal(t, "close", s.db.Close(), nil)
		ci.gate(good, "FAILED", "its log says why")
	})
}
