package recorder

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
	"sickbay/internal/report/csvhistory"
)

// batchBytes is roughly how much of an import goes in one request, and so in one transaction.
const batchBytes = 4 << 20

type importer struct {
	Connection
	batch api.ImportIn
	size  int
	total api.Imported
}

func (im *importer) add(ctx context.Context, line []byte) (err error) {
	if im.size+len(line) > batchBytes {
		err = im.flush(ctx)
	}
	im.batch.Body, im.size = append(im.batch.Body, line), im.size+len(line)
	return err
}

func (im *importer) flush(ctx context.Context) error {
	if len(im.batch.Body) == 0 {
		return nil
	}
	done, err := client.Call(ctx, im.Client, api.Import, im.batch)
	im.total.Merge(done)
	im.batch, im.size = api.ImportIn{}, 0
	return err
}

// ImportExport stores an export. After an error, what came before it may be stored, and importing it again is harmless.
func (h Connection) ImportExport(ctx context.Context, r io.Reader) (api.Imported, error) {
	im, lines, ended := &importer{Connection: h}, bufio.NewScanner(r), false
	lines.Buffer(nil, api.MaxBulkJSON)
	for n := 0; lines.Scan(); n++ {
		var frame struct {
			Version int  `json:"sickbayExport"`
			End     *int `json:"end"`
		}
		switch err := jsoncodec.Unmarshal(lines.Bytes(), &frame); {
		case ended && len(lines.Bytes()) == 0:
		case ended:
			return im.total, errors.New("more follows the export's last line; import each export from its own file")
		case err != nil:
			return im.total, fmt.Errorf("line %d is cut short or damaged: %w", n+1, err)
		case n == 0 && frame.Version != api.ExportVersion:
			return im.total, fmt.Errorf("it is an export of version %d, and this sickbay reads version %d; upgrade it", frame.Version, api.ExportVersion)
		case frame.End != nil && *frame.End != n:
			return im.total, fmt.Errorf("it should have %d lines before its last, and has %d", *frame.End, n)
		case frame.End != nil:
			ended = true
		case n > 0:
			if err := im.add(ctx, []byte(lines.Text())); err != nil {
				return im.total, err
			}
		}
	}
	err := errors.Join(lines.Err(), im.flush(ctx))
	if err == nil && !ended {
		err = errors.New("it is cut short, so only what it has was imported; export again, and import that")
	}
	return im.total, err
}

// ImportCSV stores a history in the CSV form as trusted runs of a suite.
func (h Connection) ImportCSV(ctx context.Context, r io.Reader, suite string) (api.Imported, error) {
	im := &importer{Connection: h}
	settings, err := client.Call(ctx, h.Client, api.GetSuite, api.InSuite{Suite: suite})
	if err != nil {
		return im.total, err
	}
	for run, err := range csvhistory.Read(r, settings.Model().Trunk()) {
		var line []byte
		if err == nil {
			run.Origin.Suite = suite
			p := partfile.New("p-"+digest(12, run.Origin.Run, run.Origin.Variant, run.Origin.Started), run)
			p.Trusted = true
			line, err = jsoncodec.Marshal(api.Item{Part: p})
		}
		if err == nil {
			err = im.add(ctx, line)
		}
		if err != nil {
			return im.total, err
		}
	}
	err = im.flush(ctx)
	return im.total, err
}
