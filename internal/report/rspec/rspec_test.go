package rspec_test

import (
	"testing"

	"sickbay/internal/report/reporttest"
	"sickbay/internal/report/rspec"
)

func TestRead(t *testing.T) { reporttest.Golden(t, rspec.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, rspec.Read) }
