package playwright_test

import (
	"testing"

	"sickbay/internal/report/playwright"
	"sickbay/internal/report/reporttest"
)

func TestRead(t *testing.T) { reporttest.Golden(t, playwright.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, playwright.Read) }
