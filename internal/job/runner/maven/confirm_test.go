package maven

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/result"
)

func resultsNamedBy(names string) (results []*result.Result) {
	for name := range strings.FieldsSeq(names) {
		title, params := result.SplitParams(name)
		test := result.Test{Scope: "shop.CartTest", Path: []string{title}, Params: params}
		results = append(results, &result.Result{Test: test})
	}
	return results
}

func TestLostSet(t *testing.T) {
	for name, c := range map[string]struct{ earlier, clean, without, want string }{
		"the same sets":        {"a[1] a[2]", "a[1] a[2]", "", ""},
		"renamed sets":         {"a[x] a[y]", "a[p] a[q]", "", ""},
		"a set is gone":        {"a[1] a[2]", "a[1] b[1]", "", "a[2]"},
		"a method is left out": {"a[1] a[2] b[1]", "b[1]", "a[1]", ""},
		"a factory had failed": {"a() a()[1]", "a()[1]", "", ""},
	} {
		var without []result.Test
		for _, r := range resultsNamedBy(c.without) {
			without = append(without, r.Test)
		}
		got := ""
		if lost := lostSet(resultsNamedBy(c.earlier), resultsNamedBy(c.clean), without); lost != nil {
			got = lost.Name()
		}
		if got != c.want {
			t.Errorf("%s: lost %q, want %q", name, got, c.want)
		}
	}
}

func TestAClassComesBeforeTheReportsOfItsNestedClasses(t *testing.T) {
	dir := t.TempDir()
	var reports []output
	for i, name := range []string{"Z", "A$Y", "A$X", "A", "B"} { // as they were written
		path := filepath.Join(dir, name+".xml")
		when := time.Unix(int64(1000+i), 0)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, when, when); err != nil {
			t.Fatal(err)
		}
		reports = append([]output{{path: path}}, reports...)
	}
	var names []string
	for _, o := range inRunningOrder(reports) {
		names = append(names, strings.TrimSuffix(filepath.Base(o.path), ".xml"))
	}
	if got, want := strings.Join(names, " "), "Z A A$Y A$X B"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
