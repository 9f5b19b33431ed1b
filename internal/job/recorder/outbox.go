package recorder

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"

	"github.com/natefinch/atomic"
)

// box returns the folder of the parts that are yet to be sent. Those for a server must not end in a local history.
func (h Connection) box() string {
	if h.Client.Remote {
		return filepath.Join(h.Repo.Own(), "unsent")
	}
	return filepath.Join(h.Repo.Own(), "unsent-local")
}

// refusedForGood reports whether sending the same part again would get the same answer, with any token.
func refusedForGood(err error) bool {
	return slices.Contains([]int{http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, api.StatusOf(err))
}

// keep saves a part that was not stored, and returns the error that says so.
func (h Connection) keep(p *partfile.Part, cause error) error {
	dir, then := h.box(), ", which a later run or record will send"
	if refusedForGood(cause) {
		dir, then = filepath.Join(h.Repo.Own(), "refused"), ""
	}
	path := filepath.Join(dir, digest(12, p.Origin.Suite, p.ID)+".json")
	data, err := jsoncodec.Marshal(p)
	if err = cmp.Or(err, h.Repo.MakeOwn(), os.MkdirAll(dir, 0o777)); err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("the results were not recorded: %w. Nor could they be kept: %w", cause, err)
	}
	name, _ := filepath.Rel(h.Repo.Dir, path)
	return fmt.Errorf("the results were not recorded: %w. They are kept in %s%s", cause, name, then)
}

// SendKept sends, for a few seconds at most, the parts that earlier commands kept.
func (h Connection) SendKept(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	files, _ := os.ReadDir(h.box()) // usually there is no such folder
	sent := 0
	for _, f := range files {
		if filepath.Ext(f.Name()) != ".json" { // it is still being written
			continue
		}
		err := h.sendKept(ctx, filepath.Join(h.box(), f.Name()))
		if err == nil {
			sent++
		} else if ctx.Err() != nil {
			break
		}
	}
	if sent > 0 {
		h.Notify(fmt.Sprintf("sent what earlier commands could not record, as untrusted (parts: %d)", sent))
	}
}

func (h Connection) sendKept(ctx context.Context, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err // another command may have sent it
	}
	p := &partfile.Part{}
	if err = jsoncodec.Unmarshal(data, p); err == nil {
		_, err = h.Upload(ctx, api.UploadIn{Relayed: true, Body: p})
	}
	if refusedForGood(err) {
		h.Notify(h.keep(p, err).Error())
	} else if err != nil {
		return err
	}
	return cmp.Or(err, os.Remove(path))
}

// kept returns the parts that were not stored.
func (h Connection) kept() (parts []*partfile.Part) {
	for _, dir := range []string{h.box(), filepath.Join(h.Repo.Own(), "refused")} {
		files, _ := os.ReadDir(dir)
		for _, f := range files {
			p := &partfile.Part{}
			if data, err := os.ReadFile(filepath.Join(dir, f.Name())); err == nil && jsoncodec.Unmarshal(data, p) == nil {
				parts = append(parts, p)
			}
		}
	}
	return parts
}
