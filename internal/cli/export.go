package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/job/reportfiles"

	"github.com/klauspost/compress/gzip"
	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"
)

func (a *app) downloadCommand(name string, op api.Op[struct{}, api.Stream], short, example string) *cobra.Command {
	return &cobra.Command{
		Use: name + " [FILE]", Short: short, Example: example, Args: cobra.MaximumNArgs(1),
		Long: short + ".\nIt has all suites, and the hashes of tokens, but no channel's secrets in the clear.\n" +
			"A FILE that ends in .gz is compressed, and with none it goes to standard output.",
		RunE: func(cmd *cobra.Command, args []string) error {
			file, h := cmp.Or(strings.Join(args, ""), reportfiles.Stdin), a.history(toRead)
			location := a.database().Location
			switch {
			case h.Absent:
				return fmt.Errorf("%s is not there, so there is nothing to write; check SICKBAY_DB and SICKBAY_URL", h.Client.Where)
			case file == reportfiles.Stdin && (a.json || isTerminal(a.Stdout)):
				return usage(cmd, "name the file to write")
			case sameFile(a.repo.Abs(strings.TrimSuffix(strings.TrimSuffix(file, "-wal"), "-shm")), location):
				return usage(cmd, "%s is the history itself; name another file", file)
			case file != reportfiles.Stdin && !mayReplace(a.repo.Abs(file), isCopy):
				return usage(cmd, "%s is there, and is no export or backup; name another file", file)
			}
			body, err := client.Open(cmd.Context(), h.Client, op, struct{}{})
			if err != nil {
				return err
			}
			defer body.Close()
			if err := a.save(file, body); err != nil || file == reportfiles.Stdin {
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
	if info, statErr := os.Stat(a.repo.Abs(file)); file == reportfiles.Stdin {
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
