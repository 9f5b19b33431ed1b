package rspecjson_test

import (
	"testing"

	"sickbay/internal/report/reporttest"
	"sickbay/internal/report/rspecjson"
)

func TestRead(t *testing.T) { reporttest.Golden(t, rspecjson.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, rspecjson.Read) }
