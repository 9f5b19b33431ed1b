package jest_test

import (
	"testing"

	"sickbay/internal/report/jest"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, jest.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, jest.Read) }
