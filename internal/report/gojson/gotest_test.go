package gojson_test

import (
	"testing"

	"sickbay/internal/report/gojson"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, gojson.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, gojson.Read) }
