package manifest_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/rule"
	"sickbay/internal/job/manifest"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding/unicode"
)

var monday = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)

const terms = `"owner": "cart", "issue": "SHOP-1", "reason": "Races", "expiresOn": "2030-02-06"`

func entry(fields string) string { return `{"entries": [{` + fields + `, ` + terms + `}]}` }

func policy(settings, fields string) string {
	return `{"policy": {` + settings + `}, ` + entry(fields)[1:]
}

func snapshot(text string, now time.Time) rule.Snapshot {
	return manifest.Parse("m.json", []byte(text)).Snapshot("web", now)
}

func TestEveryFaultInOnePass(t *testing.T) {
	s := snapshot(`{
  "entries": [
    {"test": "a", "expires": "2030-02-06"},
    {"tag": "@smoke", "owner": " ", "issue": 7, "reason": "r",
     "expiresOn": "2030-02-30"},
    {"test": "b", `+terms+`},
    {"test": "b", "test": "c", `+terms+`},
    "TestCart"
  ],
  "polcy": {}
}`, monday)
	var got []string
	for _, f := range s.Faults {
		message, _, _ := strings.Cut(f.Message, ";")
		got = append(got, message)
	}
	want := []string{
		`m.json:3: the entry has the unknown key "expires"`,
		`m.json:3: the entry for "a" has no "owner"`,
		`m.json:3: the entry for "a" has no "issue"`,
		`m.json:3: the entry for "a" has no "reason"`,
		`m.json:3: the entry for "a" has no "expiresOn"`,
		`m.json:4: "owner" must be text in quotes, and not blank`,
		`m.json:4: "issue" must be text in quotes, and not blank`,
		"m.json:4: the tag \"@smoke\" does not match policy.tagPattern, `^(?:@flake-([A-Za-z][A-Za-z0-9]*-)?[0-9]+)$`",
		`m.json:5: "2030-02-30" is not a date that exists`,
		`m.json:7: the entry has the key "test" twice`,
		`m.json:7: the entry for "b" duplicates the one on line 6`,
		`m.json:8: the entry must be an object in braces, with keys from: test, tag, scope, project, variant, suite, action, failure, owner, issue, reason, addedOn, expiresOn`,
		`m.json:10: the manifest has the unknown key "polcy"`,
	}
	if diff := cmp.Diff(want, got); diff != "" || len(s.Rules) > 0 {
		t.Errorf("got %d rules, and faults (-want +got):\n%s", len(s.Rules), diff)
	}
}

func TestValidation(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(manifest.Schema))
	if err == nil {
		err = compiler.AddResource("schema.json", doc)
	}
	if err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")

	for _, c := range []struct {
		text, fault  string
		beyondSchema bool
	}{
		{text: `{}`},
		{text: `{"$schema": "x.json", "entries": []}`},
		{text: entry(`"test": "a", "scope": "s", "project": "p", "suite": "web", "action": "mute", "failure": "time(d )?out"`)},
		{text: entry(`"tag": "@flake-SHOP-12", "action": "skip"`)},
		{text: policy(`"label": "ok", "tagPattern": "@q[0-9]", "capacity": 5, "maxExpiryDays": 30`, `"tag": "@q1"`)},
		{text: policy(`"protected": {"tags": ["@pay"], "paths": ["pay/**"], "maxExpiryDays": 7}`, `"test": "a", "scope": "cart"`)},
		{text: `[]`, fault: "must be an object"},
		{text: `{"entries": {}}`, fault: "must be a list"},
		{text: `{"entries": null}`, fault: "must be a list"},
		{text: entry(`"scope": "s"`), fault: `has no "test"`},
		{text: entry(`"test": ""`), fault: "not blank"},
		{text: entry(`"test": "a", "scope": null`), fault: "not blank"},
		{text: entry(`"test": "a", "tag": "@flake-1"`), fault: "either"},
		{text: entry(`"test": "a", "Scope": "s"`), fault: `did you mean "scope"`},
		{text: entry(`"test": "a", "action": "ignore"`), fault: "not an action"},
		{text: entry(`"test": "a", "failure": "("`), fault: "not a regular expression"},
		{text: entry(`"test": "a", "action": "skip", "failure": "x"`), fault: "no failure to match"},
		{text: policy(`"capacity": "5"`, `"test": "a"`), fault: "whole number"},
		{text: policy(`"maxExpiryDays": 0`, `"test": "a"`), fault: "whole number"},
		{text: policy(`"tagPattern": "a)|(b"`, `"tag": "a"`), fault: "not a regular expression"},
		{text: policy(`"protected": {"tags": ["@pay"]}`, `"test": "a"`), fault: `has no "maxExpiryDays"`},
		{text: policy(`"protected": {"tags": ["pay"], "maxExpiryDays": 7}`, `"test": "a"`), fault: "does not start with @"},
		{text: entry(`"tag": "@flake-"`), fault: "tagPattern", beyondSchema: true},
		{text: policy(`"tagPattern": "@q[0-9]"`, `"tag": "@q1-all"`), fault: "tagPattern", beyondSchema: true},
		{text: policy(`"maxExpiryDays": 29`, `"test": "a"`), fault: "choose 2030-02-05 or earlier", beyondSchema: true},
		{text: policy(`"protected": {"paths": ["pay/**"], "maxExpiryDays": 7}`, `"test": "a", "scope": "shop/pay"`), fault: "allows 7 days", beyondSchema: true},
		{text: policy(`"protected": {"paths": ["pay/["], "maxExpiryDays": 7}`, `"test": "a"`), fault: "not a path pattern", beyondSchema: true},
		{text: policy(`"prune": {"days": 7, "protectedDays": 7, "minExecutions": 5}`, `"test": "a"`)},
		{text: policy(`"prune": {"days": 0}`, `"test": "a"`), fault: "whole number"},
		{text: policy(`"prune": {"protectedDays": 13}`, `"test": "a"`), fault: "make it 14 or more", beyondSchema: true},
		{text: "", fault: "empty", beyondSchema: true},
		{text: "{\n\"entries\": [\n{} {}]}", fault: "m.json:3: this is not valid JSON", beyondSchema: true},
		{text: "{\n<<<<<<< HEAD\n}", fault: "m.json:2: a merge conflict", beyondSchema: true},
		{text: `{“entries”: []}`, fault: "curly quotes", beyondSchema: true},
		{text: entry("\n\"test\": \"s\xfc\xdf\""), fault: "m.json:2: the text is not UTF-8", beyondSchema: true},
		{text: strings.Repeat("[", 1<<20), fault: "nest deeper", beyondSchema: true},
		{text: strings.Repeat(" ", 9<<20), fault: "larger than", beyondSchema: true},
	} {
		faults := fmt.Sprint(snapshot(c.text, monday).Faults)
		if c.fault == "" && faults != "[]" || !strings.Contains(faults, c.fault) {
			t.Errorf("%.200s\nhas the faults %s, want %q", c.text, faults, c.fault)
		}
		if c.beyondSchema {
			continue
		}
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(c.text))
		if err := schema.Validate(value); (err == nil) != (c.fault == "") {
			t.Errorf("%s\nthe schema disagrees: %v", c.text, err)
		}
	}
}

func TestExpiry(t *testing.T) {
	midnight := time.Date(2030, 2, 6, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		suite                   string
		now                     time.Time
		rules, warnings, faults int
	}{
		{"web", midnight.AddDate(0, 0, -7).Add(-time.Second), 1, 0, 0},
		{"web", midnight.AddDate(0, 0, -7), 1, 1, 0},
		{"web", midnight.Add(-time.Second).In(time.FixedZone("ahead", 12*3600)), 1, 1, 0},
		{"web", midnight.In(time.FixedZone("behind", -8*3600)), 0, 0, 1},
		{"api", midnight, 0, 0, 0},
	} {
		s := snapshot(entry(`"test": "a", "suite": "`+c.suite+`"`), c.now)
		if len(s.Rules) != c.rules || len(s.Warnings) != c.warnings || len(s.Faults) != c.faults {
			t.Errorf("%+v: got %+v", c, s)
		}
	}
}

func TestCapacityOnlyWarns(t *testing.T) {
	s := snapshot(`{"policy": {"capacity": 1}, "entries": [{"test": "a", `+terms+`}, {"test": "b", `+terms+`}]}`, monday)
	if len(s.Rules) != 2 || len(s.Warnings) != 1 || len(s.Faults) != 0 {
		t.Errorf("got %+v, want both rules and a warning", s)
	}
}

func TestALongEntrySparesProtectedTests(t *testing.T) {
	text := policy(`"protected": {"tags": ["@pay"], "maxExpiryDays": 7}`, `"test": "a"`)
	if snapshot(text, monday).Rules[0].ExceptProtected == nil || snapshot(text, monday.AddDate(0, 0, 23)).Rules[0].ExceptProtected != nil {
		t.Error("want protected tests spared exactly while more than 7 days are left")
	}
}

func TestAStraySpaceDoesNotUndoProtection(t *testing.T) {
	p := snapshot(policy(`"protected": {"tags": ["@pay "], "paths": [" pay "], "maxExpiryDays": 7}`, `"test": "a"`), monday).Protection
	if !p.HasTag("@pay") || !p.HasScope("pay/a.py") {
		t.Errorf("got %q and %q", p.Tags, p.Paths)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := entry("\n\"test\": \"süß\"")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		"\uFEFF" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), "/* [ */" + strings.Replace(clean, "}]", ",},]", 1),
	} {
		if diff := cmp.Diff(snapshot(clean, monday), snapshot(text, monday)); diff != "" {
			t.Errorf("%q differs from the clean file:\n%s", text, diff)
		}
	}
}
