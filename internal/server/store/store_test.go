package store_test

import (
	"database/sql"
	"strings"
	"sync"
	"testing"

	"sickbay/internal/server/store"
	"sickbay/internal/server/store/storetest"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

func TestManyFindADatabaseNew(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		location := database(t)
		var opens sync.WaitGroup
		for range 8 {
			opens.Go(func() {
				s, err := store.Open(t.Context(), location)
				if err == nil {
					defer s.Close()
					_, err = s.Suites(t.Context())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		opens.Wait()
	})
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	for driver, database := range map[string]storetest.Database{
		"pgx": storetest.Postgres, "sqlite": func(tb testing.TB) string { tb.Helper(); return tb.TempDir() + "/history.db" },
	} {
		t.Run(driver, func(t *testing.T) {
			location := database(t)
			storetest.Open(t, location)
			db, err := sql.Open(driver, location)
			if err == nil {
				defer db.Close()
				_, err = db.ExecContext(t.Context(), "INSERT INTO sickbay_schema SELECT MAX(version) + 1 FROM sickbay_schema")
			}
			if err != nil {
				t.Fatal(err)
			}
			if _, err := store.Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), "upgrade sickbay") {
				t.Errorf("got %v", err)
			}
		})
	}
}
