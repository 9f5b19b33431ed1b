package gotest_test

import (
	"testing"

	"sickbay/internal/report/gotest"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, gotest.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, gotest.Read) }
