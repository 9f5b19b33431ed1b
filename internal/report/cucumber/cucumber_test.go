package cucumber_test

import (
	"testing"

	"sickbay/internal/report/cucumber"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, cucumber.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, cucumber.Read) }
