package store_test

import (
	"testing"

	"sickbay/internal/server/store/storetest"
)

func TestTheVariableTakesOverFromTheKeyFile(t *testing.T) {
	t.Parallel()
	location := storetest.SQLite(t)
	check(t, saveChannel(t, storetest.OpenWithKey(t, location, ""), "bot"))
	channelIs(t, storetest.OpenWithKey(t, location, "given"), "bot", "usable")

	// The variable may have been a mistake, so it must not have taken the channel from the file.
	channelIs(t, storetest.OpenWithKey(t, location, ""), "bot", "usable")
}
