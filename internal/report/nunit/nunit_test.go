package nunit_test

import (
	"testing"

	"sickbay/internal/report/nunit"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, nunit.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, nunit.Read) }
