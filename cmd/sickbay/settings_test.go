package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/server/store/storetest"
)

// TestManyEditSettingsAtOnce has processes that each read the settings and write some back. No one's change may be lost.
func TestManyEditSettingsAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many processes")
	}
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		dir := t.TempDir()
		env := []string{"SICKBAY_DB=" + database(t), "SICKBAY_SECRET_KEY=the key that all commands of a test share"}
		run := func(command string) string {
			out, err := sickbay(t, dir, env, strings.Fields(command)...)
			if err != nil {
				t.Errorf("sickbay %s: %v: %s", command, err, out)
			}
			return out
		}
		run("suite channel set team slack --url https://hooks.example.com/team")
		run("suite trust github 1 --audience ci")
		run("suite trust github 2 --audience ci")

		commands := []string{
			"suite trust github 1 --remove",
			"suite trust github 2 --remove",
			"suite set --auto-quarantine evidence --notify team",
			"suite set --auto-quarantine evidence --most-failing 7",
			"suite set --remind team",
			"suite set --retention-days 30 --yes",
		}
		var wanted []string
		for n := range sized(8, 50) {
			wanted = append(wanted, fmt.Sprint(100+n))
			commands = append(commands, fmt.Sprintf("suite trust github %d --audience ci", 100+n))
		}
		var all sync.WaitGroup
		for _, command := range commands {
			all.Go(func() { run(command) })
		}
		all.Wait()

		var suite api.Suite
		if err := jsoncodec.Unmarshal([]byte(run("suite show --json")), &suite); err != nil {
			t.Fatal(err)
		}
		trusted := api.Each(suite.Trusts, func(trust api.Trust) string { return trust.RepositoryID })
		slices.Sort(trusted)
		if !slices.Equal(trusted, wanted) {
			t.Errorf("it trusts %v, want %v", trusted, wanted)
		}
		auto := suite.Automations[0]
		got := fmt.Sprint(auto.OnAlarm.Notify, auto.MostFailing, suite.Reminders.Notify, suite.RetentionDays)
		if want := "[team] 7 [team] 30"; got != want {
			t.Errorf("the other settings are %s, want %s", got, want)
		}
	})
}
