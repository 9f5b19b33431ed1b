package trx_test

import (
	"testing"

	"sickbay/internal/report/reporttest"
	"sickbay/internal/report/trx"
)

func TestRead(t *testing.T) { reporttest.Golden(t, trx.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, trx.Read) }
