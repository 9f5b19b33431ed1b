package store_test

import (
	"os"
	"testing"

	"sickbay/internal/store/storetest"
)

func TestTheVariableTakesOverFromTheKeyFile(t *testing.T) {
	t.Parallel()
	location := storetest.SQLite(t)
	check(t, saveChannel(t, storetest.OpenWithKey(t, location, ""), "bot"))
	channelIs(t, storetest.OpenWithKey(t, location, "given"), "bot", "usable")

	check(t, os.Remove(location+".key"))
	channelIs(t, storetest.OpenWithKey(t, location, "given"), "bot", "usable")
	channelIs(t, storetest.OpenWithKey(t, location, "wrong"), "bot", "locked")
}
