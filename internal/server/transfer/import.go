package transfer

import (
	"context"
	"fmt"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/auditlog"
	"sickbay/internal/server/unchecked/history"
)

// Import stores a batch of an export's lines, all or none. It only adds, so a second import changes nothing.
func (s Service) Import(ctx context.Context, in api.ImportIn) (done api.Imported, _ error) {
	if err := access.Require(ctx, model.RoleAdmin, access.Everywhere); err != nil {
		return done, err
	}
	items, packed := make([]api.Item, len(in.Body)), make([]*store.Packed, len(in.Body))
	for i, line := range in.Body {
		err := jsoncodec.Unmarshal(line, &items[i])
		if err != nil {
			return done, refusal.Invalid("a line is not of an export: %v", err)
		}
		if err := s.addCases(ctx, items[i].Test); err != nil {
			return done, err
		}
		if p := items[i].Part; p != nil {
			if packed[i], err = s.pack(ctx, p); err != nil {
				return done, err
			}
			p.Results = nil // so that only one part's are held at a time
		}
	}
	err := s.store.Write(ctx, func(w store.Writer) error {
		for i, item := range items {
			if err := s.add(ctx, w, item, packed[i], &done); err != nil {
				return err
			}
		}
		if done.Parts == 0 {
			return nil
		}
		detail := fmt.Sprintf("%d parts, with %d results", done.Parts, done.Results)
		return auditlog.Add(ctx, w, model.Event{Change: access.Change(ctx, s.now(), ""), Action: "history.import", Detail: detail})
	})
	return done, err
}

func (s Service) pack(ctx context.Context, p *partfile.Part) (*store.Packed, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	if p.Received.IsZero() { // it is new to any history, so its retention starts now
		if p.Received = s.now().UTC(); p.Origin.Started.After(p.Received) { // it would be the latest until then
			return nil, refusal.Invalid("the run %.100q started at %s, which is in the future", p.Origin.Run, p.Origin.Started.Format(time.RFC3339))
		}
		p.Rewrite(redact.Text)
		history.JudgeAlone(p)
	}
	return s.store.Pack(ctx, p)
}

func (s Service) add(ctx context.Context, w store.Writer, item api.Item, packed *store.Packed, done *api.Imported) error {
	switch {
	case item.Part != nil:
		if _, err := w.LockSuite(ctx, item.Part.Origin.Suite); err != nil {
			return err
		}
		added, err := w.AddPart(ctx, packed)
		if done.Add(item.Part.Head, added); err == nil && !added {
			err = checkRepeat(ctx, w, item.Part.Head)
		}
		return err
	case item.Suite != nil:
		return addSuite(ctx, w, item.Suite, s.now())
	case item.Token != nil:
		added, err := w.AddToken(ctx, item.Token.Model())
		if err == nil && !added && item.Token.Revoked != nil {
			err = w.SaveToken(ctx, item.Token.Model())
		}
		return err
	case item.Member != nil:
		return addMember(ctx, w, item.Member.Model())
	case item.Alias != nil:
		return w.AddAliases(ctx, item.Alias.Model())
	case item.Test != nil:
		return addFormerIDs(ctx, w, item.Test)
	case item.Rule != nil:
		return w.SaveRule(ctx, item.Rule.Model())
	case item.Triage != nil:
		return w.AddTriage(ctx, item.Triage.Model())
	case item.Event != nil:
		return w.AddEvent(ctx, item.Event.Model())
	case item.Gated != nil:
		return w.AddGateFacts(ctx, item.Gated.Suite, item.Gated.Run, item.Gated.Model())
	case item.Snapshot != nil:
		return w.Freeze(ctx, item.Snapshot.Model())
	}
	return refusal.Invalid("a line of the export holds nothing that this sickbay knows")
}

// checkRepeat refuses a part that is stored already with other counts or another commit, since the file's would be lost unseen.
// It may have fewer passes, as a sparse CSV that starts later knows fewer tests.
func checkRepeat(ctx context.Context, w store.Writer, h partfile.Head) error {
	stored, err := w.Head(ctx, h.Origin.Suite, h.ID)
	if err != nil || stored == nil || h.Unfinished {
		return err
	}
	if was, is := stored.Counts, h.Counts; is.Tests > was.Tests || is.Failed != was.Failed || is.Flaky != was.Flaky || is.Skipped != was.Skipped || h.Origin.Commit != stored.Origin.Commit {
		return refusal.Conflict("the run %.100q of the variant %.100q is stored already, with other results or another commit; take it out of the file, or give it another key", h.Origin.Run, h.Origin.Variant)
	}
	return nil
}
