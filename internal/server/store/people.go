package store

import (
	"cmp"
	"context"
	"time"

	"sickbay/internal/core/model"
)

// AddMember stores a member, unless the suite has one of that name.
func (w Writer) AddMember(ctx context.Context, m model.Member) error {
	_, err := w.exec(ctx, "INSERT INTO members (suite, who, doc) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", m.Suite, m.Who, doc{m})
	return err
}

// SaveMember stores a member, in place of any of that name.
func (w Writer) SaveMember(ctx context.Context, m model.Member) error {
	_, err := w.exec(ctx, "INSERT INTO members (suite, who, doc) VALUES ($1, $2, $3) ON CONFLICT (suite, who) DO UPDATE SET doc = excluded.doc", m.Suite, m.Who, doc{m})
	return err
}

// DeleteMember removes a member and returns it, or nil if there was none.
func (w Writer) DeleteMember(ctx context.Context, suite, who string) (*model.Member, error) {
	return only(docs[model.Member](ctx, w.Reader, "DELETE FROM members WHERE suite = $1 AND who = $2 RETURNING doc", suite, who))
}

// Members returns those of all suites.
func (r Reader) Members(ctx context.Context) ([]model.Member, error) {
	return docs[model.Member](ctx, r, "SELECT doc FROM members ORDER BY suite, who")
}

// A SignIn says whose a browser is. It holds no rights, so that a change to them takes effect at once.
type SignIn struct {
	Name string `json:"name,omitempty"`
	// It has one of these: a token's ID, the names under which a person may be a member, or the word of a one-time link.
	Token    string   `json:"token,omitempty"`
	Names    []string `json:"names,omitempty"`
	Operator bool     `json:"operator,omitzero"`
}

// AddSession stores one, and deletes those that have ended.
func (w Writer) AddSession(ctx context.Context, hash string, s SignIn, now, end time.Time) error {
	_, sweepErr := w.exec(ctx, "DELETE FROM sessions WHERE ends_at <= $1", now.UnixMicro())
	_, err := w.exec(ctx, "INSERT INTO sessions (hash, ends_at, doc) VALUES ($1, $2, $3)", hash, end.UnixMicro(), doc{s})
	return cmp.Or(sweepErr, err)
}

// Session returns the one with a hash, or nil if it has ended.
func (r Reader) Session(ctx context.Context, hash string, now time.Time) (*SignIn, error) {
	return only(docs[SignIn](ctx, r, "SELECT doc FROM sessions WHERE hash = $1 AND ends_at > $2", hash, now.UnixMicro()))
}

// EndSession deletes a session, and returns it if it had not ended.
func (w Writer) EndSession(ctx context.Context, hash string, now time.Time) (*SignIn, error) {
	return only(docs[SignIn](ctx, w.Reader, "DELETE FROM sessions WHERE hash = $1 AND ends_at > $2 RETURNING doc", hash, now.UnixMicro()))
}
