package xunit_test

import (
	"testing"

	"sickbay/internal/report/reporttest"
	"sickbay/internal/report/xunit"
)

func TestRead(t *testing.T) { reporttest.Golden(t, xunit.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, xunit.Read) }
