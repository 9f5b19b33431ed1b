package store

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/model"
)

// SaveRule adds a rule, or the end of one that is there. Nothing else of a rule can change, and nothing revives it.
func (w Writer) SaveRule(ctx context.Context, r model.Rule) error {
	var end int64 = math.MaxInt64
	if r.Deactivated != nil {
		end = 0
	} else if !r.EndsAt.IsZero() {
		end = r.EndsAt.UnixMicro()
	}
	_, err := w.exec(ctx, `
		INSERT INTO rules (id, suite, ends_at, doc) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET ends_at = 0, doc = excluded.doc WHERE excluded.ends_at = 0 AND rules.ends_at <> 0`,
		r.ID, r.Suite, end, doc{r})
	return err
}

// Rule returns a rule, or nil.
func (r Reader) Rule(ctx context.Context, id string) (*model.Rule, error) {
	return only(docs[model.Rule](ctx, r, "SELECT doc FROM rules WHERE id = $1", id))
}

// ActiveRules returns those of a suite that hold at a time, oldest first.
func (r Reader) ActiveRules(ctx context.Context, suite string, now time.Time) ([]model.Rule, error) {
	const from = " FROM rules WHERE suite = $1 AND ends_at > $2 ORDER BY seq"
	read := func() ([]model.Rule, error) {
		return docs[model.Rule](ctx, r, "SELECT doc"+from, suite, now.UnixMicro())
	}
	if now.IsZero() {
		return read()
	}
	// A rule does not change while it is active, so its ID stands for it.
	ids, err := column[string](ctx, r, "SELECT id"+from, suite, now.UnixMicro())
	if err != nil {
		return nil, err
	}
	rules, known := r.caches.rules.get(suite, strings.Join(ids, " "))
	if !known {
		if rules, err = read(); err != nil {
			return nil, err
		}
		ids = ids[:0] // they may have changed meanwhile
		for _, q := range rules {
			ids = append(ids, q.ID)
		}
		r.caches.rules.put(suite, strings.Join(ids, " "), rules)
	}
	return slices.Clone(rules), nil
}

// AllRules returns all that a suite has ever had, oldest first.
func (r Reader) AllRules(ctx context.Context, suite string) ([]model.Rule, error) {
	return r.ActiveRules(ctx, suite, time.Time{})
}

// Rules returns a page of a suite's rules that hold at a time, or of all for the zero time, oldest first.
func (r Reader) Rules(ctx context.Context, suite string, at time.Time, p model.Paging) (model.Page[model.Rule], error) {
	return page[model.Rule](ctx, r, p, 0, "SELECT seq, doc FROM rules WHERE suite = $1 AND ends_at > $2 AND seq > $3 ORDER BY seq LIMIT $4", suite, at.UnixMicro())
}

// Freeze stores a snapshot, unless its round has one.
func (w Writer) Freeze(ctx context.Context, s model.FrozenSnapshot) error {
	data, err := pack(s)
	if err == nil {
		w.caches.frozen.put(s.Suite, string(data), apart(s)) // the run's other jobs will ask for it next
		_, err = w.exec(ctx, "INSERT INTO snapshots (suite, run, round, data) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
			s.Suite, s.Run, s.Round, data)
	}
	return err
}

// Frozen returns the snapshot of a round, or nil.
func (r Reader) Frozen(ctx context.Context, suite, run, round string) (*model.FrozenSnapshot, error) {
	data, err := only(column[[]byte](ctx, r, "SELECT data FROM snapshots WHERE suite = $1 AND run = $2 AND round = $3", suite, run, round))
	if data == nil {
		return nil, err
	}
	s, known := r.caches.frozen.get(suite, string(*data))
	if !known {
		s = &model.FrozenSnapshot{}
		if err := unpack(*data, s); err != nil {
			return nil, err
		}
		r.caches.frozen.put(suite, string(*data), s)
	}
	return apart(*s), nil
}

// apart returns a copy whose rules, and their facts, can be changed for one job.
func apart(s model.FrozenSnapshot) *model.FrozenSnapshot {
	s.Rules = slices.Clone(s.Rules)
	for i, r := range s.Rules {
		if r.Facts != nil {
			s.Rules[i].Facts = new(*r.Facts)
		}
	}
	return &s
}

// EachFrozen visits all snapshots, oldest first. It holds no connection while it does.
func (r Reader) EachFrozen(ctx context.Context, visit func(*model.FrozenSnapshot) error) error {
	for seq := int64(0); ; {
		var data []byte
		var some []*model.FrozenSnapshot
		err := r.each(ctx, "SELECT seq, data FROM snapshots WHERE seq > $1 ORDER BY seq LIMIT 100", []any{seq}, []any{&seq, &data}, func() error {
			some = append(some, &model.FrozenSnapshot{})
			return unpack(data, some[len(some)-1])
		})
		for i := 0; i < len(some) && err == nil; i++ {
			err = visit(some[i])
		}
		if err != nil || len(some) == 0 {
			return err
		}
	}
}
