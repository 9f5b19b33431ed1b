package mocha_test

import (
	"testing"

	"sickbay/internal/report/mocha"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, mocha.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, mocha.Read) }
