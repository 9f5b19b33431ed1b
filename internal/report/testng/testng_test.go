package testng_test

import (
	"testing"

	"sickbay/internal/report/reporttest"
	"sickbay/internal/report/testng"
)

func TestRead(t *testing.T) { reporttest.Golden(t, testng.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, testng.Read) }
