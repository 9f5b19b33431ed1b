package ctrf_test

import (
	"testing"

	"sickbay/internal/report/ctrf"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, ctrf.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, ctrf.Read) }
