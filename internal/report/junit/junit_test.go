package junit_test

import (
	"testing"

	"sickbay/internal/report/junit"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, junit.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, junit.Read) }
