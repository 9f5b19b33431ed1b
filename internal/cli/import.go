package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/report"

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func (a *app) importCommand() *cobra.Command {
	var trusted bool
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Store an export, a history in CSV, or part files",
		Long: `Store what FILE holds, which is told from its content: an export, or a CSV file with
the columns run,time,commit,branch,test,attempt,outcome,message, either of which may
be compressed with gzip; or part files, or a folder of them. - is standard input.
An import only adds, and importing the same again changes nothing.`,
		Example: "  sickbay history import history.jsonl.gz\n  sickbay history import --suite-id shop old-ci.csv",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var total api.Imported
			for _, file := range args {
				done, err := a.importFile(cmd.Context(), file, trusted)
				if total.Merge(done); err != nil {
					return fmt.Errorf("%s: %w", file, err)
				}
			}
			line := fmt.Sprintf("imported %s with %s", wording.Count(total.Parts, "part", "parts"), wording.Count(total.Results, "result", "results"))
			if total.Duplicates > 0 {
				line += fmt.Sprintf(", and had %d already", total.Duplicates)
			}
			if !total.Latest.IsZero() {
				line += "; the latest is of " + total.Latest.Format(time.DateOnly)
			}
			return a.say(total, line)
		},
	}
	trustedFlag(cmd, &trusted)
	return cmd
}

// openText opens a file, or standard input, that may be compressed or have a byte order mark.
func (a *app) openText(file string) (_ *bufio.Reader, err error) {
	f := a.Stdin
	if file != reportfiles.Stdin {
		if f, err = os.Open(a.repo.Abs(file)); err != nil {
			return nil, errors.Unwrap(err) // without the path, which the caller gives
		}
		a.closers = append(a.closers, f.Close)
	}
	raw := bufio.NewReader(f)
	var plain io.Reader = raw
	if magic, _ := raw.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		if plain, err = gzip.NewReader(raw); err != nil {
			return nil, err
		}
	}
	return bufio.NewReader(transform.NewReader(plain, unicode.BOMOverride(encoding.Nop.NewDecoder()))), nil
}

func (a *app) importFile(ctx context.Context, file string, trusted bool) (done api.Imported, err error) {
	if info, err := os.Stat(a.repo.Abs(file)); file != reportfiles.Stdin && (err != nil || info.IsDir()) {
		in, err := a.loadInputs([]string{file})
		return a.importParts(ctx, in.parts, trusted, err)
	}
	text, err := a.openText(file)
	if err != nil {
		return done, err
	}
	switch head, _ := text.Peek(100); {
	case report.IsPart(head):
		part, err := report.ReadPart(text)
		return a.importParts(ctx, []*partfile.Part{part}, trusted, err)
	case bytes.HasPrefix(head, []byte(exportMagic)):
		return a.history(toWrite).ImportExport(ctx, text)
	case bytes.HasPrefix(head, []byte(backupMagic)):
		return done, errors.New(`it is a backup; use it as SICKBAY_DB, or import what "SICKBAY_DB=FILE sickbay history export" writes`)
	}
	return a.history(toWrite).ImportCSV(ctx, text, a.suiteID(ctx))
}

func (a *app) importParts(ctx context.Context, parts []*partfile.Part, trusted bool, err error) (done api.Imported, _ error) {
	if err != nil || parts == nil {
		return done, cmp.Or(err, errors.New(`it holds reports, which "sickbay record" stores`))
	}
	receipts, err := a.uploadParts(ctx, parts, trusted)
	for _, r := range receipts {
		done.Add(r.Head, !r.Duplicate)
	}
	return done, err
}
