package store_test

import (
	"cmp"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/model"
	"sickbay/internal/core/shard"
	"sickbay/internal/server/store"
)

var updateNames = flag.Bool("update", false, "add the names that are new to testdata/stored-names.txt")

// storedNames returns the path of every JSON name below a type.
func storedNames(path string, of reflect.Type) (names []string) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return storedNames(path, of.Elem())
	case reflect.Struct:
	default:
		return nil
	}
	for field := range of.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			names = append(names, storedNames(path, field.Type)...)
		} else if field.IsExported() && name != "-" {
			inner := path + "." + cmp.Or(name, field.Name)
			names = append(names, inner)
			names = append(names, storedNames(inner, field.Type)...)
		}
	}
	return names
}

// A name that a database holds and no type reads is data lost in silence, so names may be added and never dropped.
func TestStoredNames(t *testing.T) {
	var names []string
	for path, value := range map[string]any{
		"suite": model.Suite{}, "token": model.StoredToken{}, "member": model.Member{}, "event": model.Event{},
		"rule": model.Rule{}, "snapshot": model.FrozenSnapshot{}, "alias": model.Alias{}, "triage": model.Triage{},
		"watch": model.Watch{}, "channel": model.Endpoint{}, "delivery": model.Delivery{}, "session": store.SignIn{},
		"part": store.Body{}, "plan": shard.PlanFile{}, "renames": model.Renames{}, "find": model.TrunkFind{},
	} {
		names = append(names, storedNames(path, reflect.TypeOf(value))...)
	}

	const file = "testdata/stored-names.txt"
	pinned, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(pinned)) {
		if !slices.Contains(names, name) {
			t.Errorf("databases hold %s, which nothing reads any more; keep the name, or migrate it", name)
		}
	}
	if *updateNames && !t.Failed() {
		slices.Sort(names)
		if err := os.WriteFile(file, []byte(strings.Join(names, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
