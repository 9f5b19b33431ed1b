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
	"slices"
	"strings"
	"time"

	"sickbay/internal/client"
	"sickbay/internal/render"
	"sickbay/internal/report"
	"sickbay/internal/wire"

	"github.com/klauspost/compress/gzip"
	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func (a *app) historyCommand() *cobra.Command {
	export := a.downloadCommand("export", wire.Export, "Write all that is stored, in a form that any database can import",
		"  sickbay history export history.jsonl.gz")
	backup := a.downloadCommand("backup", wire.Backup, "Copy the database, while it is in use, to an SQLite file",
		"  sickbay history backup backup.db")
	return group("history", "List runs, and move or back up the history", `  sickbay history runs --branch main
  sickbay history export | SICKBAY_DB=postgres://db/sickbay sickbay history import -`, a.runsCommand(), export, a.importCommand(), backup)
}

func (a *app) runsCommand() *cobra.Command {
	var in wire.ListRunsIn
	var limit uint
	cmd := &cobra.Command{
		Use: "runs", Short: "List the suite's runs, newest first", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in.InSuite = a.inSuite(cmd.Context())
			runs, err := client.List(cmd.Context(), a.history(toRead).Client, wire.ListRuns, in, int(limit))
			return showList(a, runs, err, render.Runs, "the suite "+in.Suite+" has no such run")
		},
	}
	cmd.Flags().StringVar(&in.Branch, "branch", "", "only runs on this `BRANCH`")
	limitFlag(cmd, &limit, 20)
	return cmd
}

func (a *app) downloadCommand(name string, op wire.Op[struct{}, wire.Stream], short, example string) *cobra.Command {
	return &cobra.Command{
		Use: name + " [FILE]", Short: short, Example: example, Args: cobra.MaximumNArgs(1),
		Long: short + ".\nIt has all suites, and the hashes of tokens. A FILE that ends in .gz is compressed,\nand with none it goes to standard output.",
		RunE: func(cmd *cobra.Command, args []string) error {
			file, h := cmp.Or(strings.Join(args, ""), report.Stdin), a.history(toRead)
			location, _ := a.database()
			switch {
			case h.Absent:
				return fmt.Errorf("%s is not there, so there is nothing to write; check SICKBAY_DB and SICKBAY_URL", h.Client.Where)
			case file == report.Stdin && (a.json || isTerminal(a.Stdout)):
				return usage(cmd, "name the file to write")
			case sameFile(a.repo.Abs(strings.TrimSuffix(strings.TrimSuffix(file, "-wal"), "-shm")), location):
				return usage(cmd, "%s is the history itself; name another file", file)
			case file != report.Stdin && !mayReplace(a.repo.Abs(file), isCopy):
				return usage(cmd, "%s is there, and is no export or backup; name another file", file)
			}
			body, err := client.Open(cmd.Context(), h.Client, op, struct{}{})
			if err != nil {
				return err
			}
			defer body.Close()
			if err := a.save(file, body); err != nil || file == report.Stdin {
				return err
			}
			return a.say(map[string]string{"file": file}, "wrote "+file)
		},
	}
}

const gzipMagic, exportMagic, backupMagic = "\x1f\x8b", `{"sickbayExport"`, "SQLite format"

func isCopy(head []byte) bool {
	return slices.ContainsFunc([]string{gzipMagic, exportMagic, backupMagic}, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// save writes a file that only its owner can read, whole or not at all.
func (a *app) save(file string, content io.Reader) (err error) {
	if strings.HasSuffix(file, ".gz") {
		r, w := io.Pipe()
		defer r.Close()
		go func(plain io.Reader) {
			zipped := gzip.NewWriter(w)
			_, err := io.Copy(zipped, plain)
			w.CloseWithError(cmp.Or(err, zipped.Close()))
		}(content)
		content = r
	}
	if info, statErr := os.Stat(a.repo.Abs(file)); file == report.Stdin {
		_, err = io.Copy(a.Stdout, content)
	} else if statErr == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a plain file; use - for standard output")
	} else {
		err = atomic.WriteFile(a.repo.Abs(file), content)
	}
	if err != nil {
		return fmt.Errorf("%s was not written whole: %w", file, err)
	}
	return nil
}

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
			var total wire.Imported
			for _, file := range args {
				done, err := a.importFile(cmd.Context(), file, trusted)
				if total.Merge(done); err != nil {
					return fmt.Errorf("%s: %w", file, err)
				}
			}
			line := fmt.Sprintf("imported %s with %s", render.Count(total.Parts, "part", "parts"), render.Count(total.Results, "result", "results"))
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
	if file != report.Stdin {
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

func (a *app) importFile(ctx context.Context, file string, trusted bool) (done wire.Imported, err error) {
	if info, err := os.Stat(a.repo.Abs(file)); file != report.Stdin && (err != nil || info.IsDir()) {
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
		return a.importParts(ctx, []*wire.Part{part}, trusted, err)
	case bytes.HasPrefix(head, []byte(exportMagic)):
		return a.history(toWrite).ImportExport(ctx, text)
	case bytes.HasPrefix(head, []byte(backupMagic)):
		return done, errors.New(`it is a backup; use it as SICKBAY_DB, or import what "SICKBAY_DB=FILE sickbay history export" writes`)
	}
	return a.history(toWrite).ImportCSV(ctx, text, a.suiteID(ctx))
}

func (a *app) importParts(ctx context.Context, parts []*wire.Part, trusted bool, err error) (done wire.Imported, _ error) {
	if err != nil || parts == nil {
		return done, cmp.Or(err, errors.New(`it holds reports, which "sickbay record" stores`))
	}
	receipts, err := a.uploadParts(ctx, parts, trusted)
	for _, r := range receipts {
		done.Add(r.Head, !r.Duplicate)
	}
	return done, err
}
