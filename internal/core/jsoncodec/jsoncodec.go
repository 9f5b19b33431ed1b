// Package jsoncodec reads and writes JSON in the one way that files, the database and the API all share.
package jsoncodec

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Marshal returns a value's JSON, the same each time. A runner's output need not be valid UTF-8.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
}

// Unmarshal reads JSON. It ignores names that it does not know, which a later version may add.
func Unmarshal(data []byte, value any) error {
	return json.Unmarshal(data, value, jsontext.AllowInvalidUTF8(true))
}
