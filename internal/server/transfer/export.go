package transfer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// Backup returns a copy of the database.
func (s Service) Backup(ctx context.Context, _ struct{}) (api.Stream, error) {
	if err := access.Require(ctx, model.RoleAdmin, access.Everywhere); err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		dir, err := os.MkdirTemp("", "sickbay-backup-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		path := filepath.Join(dir, "history.db")
		if err := s.store.Backup(ctx, path); err != nil {
			return err
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, f)
		return errors.Join(err, f.Close())
	}, nil
}

// Export returns all that is stored, in a form that does not depend on the schema.
func (s Service) Export(ctx context.Context, _ struct{}) (api.Stream, error) {
	if err := access.Require(ctx, model.RoleAdmin, access.Everywhere); err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		e := &export{Store: s.store, out: bufio.NewWriterSize(w, 64<<10)}
		suites, err := s.store.Suites(ctx)
		if e.put(api.Item{Version: api.ExportVersion}, err); e.err == nil {
			e.access(ctx)
		}
		for _, suite := range suites {
			e.suite(ctx, suite)
		}
		e.fail(s.store.EachFrozen(ctx, func(f *model.FrozenSnapshot) error {
			e.put(api.Item{Snapshot: api.IfAny(f, api.FrozenSnapshotOf)}, nil)
			return e.err
		}))
		for _, suite := range suites {
			e.parts(ctx, suite.ID)
			e.gateFacts(ctx, suite.ID)
		}
		// A rename gives the catalog new stamps, so a part after it in the same batch of an import would be refused.
		for _, suite := range suites {
			tests, err := exportedTests(ctx, s.store, suite.ID)
			e.fail(err)
			for _, test := range tests {
				e.put(api.Item{Test: test}, nil)
			}
		}
		e.put(api.Item{End: new(e.lines)}, nil)
		return cmp.Or(e.err, e.out.Flush())
	}, nil
}

// An export writes nothing more after its first error, so it then lacks its last line.
type export struct {
	*store.Store
	out   *bufio.Writer
	lines int
	err   error
}

func (e *export) fail(err error) { e.err = cmp.Or(e.err, err) }

func (e *export) put(item api.Item, err error) {
	if e.fail(err); e.err != nil {
		return
	}
	line, err := jsoncodec.Marshal(item)
	if err == nil {
		_, err = e.out.Write(append(line, '\n'))
	}
	e.lines, e.err = e.lines+1, err
}

func putPages[T any](e *export, list func(model.Paging) (model.Page[T], error), item func(*T) api.Item) {
	for p := (model.Paging{Limit: 1000}); e.err == nil; {
		page, err := list(p)
		for i := range page.Items {
			e.put(item(&page.Items[i]), err)
		}
		if e.fail(err); page.Next == "" {
			return
		}
		p.Cursor = page.Next
	}
}

func (e *export) access(ctx context.Context) {
	tokens, err := e.Tokens(ctx)
	e.fail(err)
	for _, t := range tokens {
		e.put(api.Item{Token: new(api.ExportedTokenOf(t))}, nil)
	}
	members, err := e.Members(ctx)
	e.fail(err)
	for _, m := range members {
		e.put(api.Item{Member: new(api.MemberOf(m))}, nil)
	}
	putPages(e, func(p model.Paging) (model.Page[model.Event], error) { return e.EventsInOrder(ctx, p) },
		func(event *model.Event) api.Item { return api.Item{Event: api.IfAny(event, api.EventOf)} })
}

func (e *export) suite(ctx context.Context, suite model.Suite) {
	suite.Version = 0 // it counts the edits in this history, and would mean nothing in another
	owners, ownersErr := e.Owners(ctx, suite.ID)
	labels, err := e.Labels(ctx, suite.ID)
	watch, watchErr := e.Watch(ctx, suite.ID)
	e.put(api.Item{Suite: &api.ExportedSuite{Suite: api.SuiteOf(suite), Owners: owners, Labels: labels, Watch: api.WatchOf(watch.Watch)}}, cmp.Or(ownersErr, err, watchErr))
	putPages(e, func(p model.Paging) (model.Page[model.Rule], error) { return e.Rules(ctx, suite.ID, time.Time{}, p) },
		func(r *model.Rule) api.Item { return api.Item{Rule: api.IfAny(r, api.RuleOf)} })
	putPages(e, func(p model.Paging) (model.Page[model.Triage], error) { return e.TriagesInOrder(ctx, suite.ID, p) },
		func(t *model.Triage) api.Item { return api.Item{Triage: api.IfAny(t, api.TriageOf)} })
	aliases, err := e.Aliases(ctx, suite.ID)
	e.fail(err)
	for _, a := range aliases {
		e.put(api.Item{Alias: new(api.AliasOf(a))}, nil)
	}
}

// parts go in the order in which they were stored, which settles ties in time, and numbers cases as compactly again.
func (e *export) parts(ctx context.Context, suite string) {
	ids, err := e.PartIDs(ctx, suite)
	e.fail(err)
	for i := 0; i < len(ids) && e.err == nil; i++ {
		for p, err := range e.Parts(ctx, store.Query{Suite: suite, ID: ids[i]}) {
			var whole *partfile.Part
			if err == nil {
				whole, err = e.Whole(ctx, p)
			}
			e.put(api.Item{Part: whole}, err)
		}
	}
}

// gateFacts go after their builds' parts. Verdicts are left out, since the same parts and facts give them again.
func (e *export) gateFacts(ctx context.Context, suite string) {
	e.fail(e.EachGateFacts(ctx, suite, func(key string, facts model.GateFacts) error {
		e.put(api.Item{Gated: &api.ExportedGateFacts{Suite: suite, Run: key, GateFacts: api.GateFactsOf(facts)}}, nil)
		return e.err
	}))
}
