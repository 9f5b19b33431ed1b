package render

import (
	"fmt"
	"io"
	"reflect"

	"sickbay/internal/core/model"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON writes one value for a program to read.
//
// It refuses a value that can hold a struct of package model. Those have the JSON names of the database, and printing one
// would tie what is stored to what scripts read. Package api has a twin of each.
func JSON(w io.Writer, value any) error {
	if stored := findModelStruct(reflect.TypeOf(value), map[reflect.Type]bool{}); stored != nil {
		return fmt.Errorf("this is a fault of sickbay's: it was about to print a %s, and not the API's form of it", stored)
	}

	err := json.MarshalWrite(w, value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		return err
	}

	_, err = io.WriteString(w, "\n")
	return err
}

// findModelStruct returns a struct of package model that a type is or holds, or nil. It cannot see behind an interface.
func findModelStruct(t reflect.Type, seen map[reflect.Type]bool) reflect.Type {
	if t == nil || seen[t] {
		return nil
	}
	seen[t] = true

	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return findModelStruct(t.Elem(), seen)
	case reflect.Struct:
		if t.PkgPath() == reflect.TypeFor[model.Rule]().PkgPath() {
			return t
		}
		for field := range t.Fields() {
			if found := findModelStruct(field.Type, seen); found != nil {
				return found
			}
		}
		return nil
	default:
		return nil
	}
}
