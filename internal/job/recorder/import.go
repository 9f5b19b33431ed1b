package recorder

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
	"sickbay/internal/report/csvhistory"
)

// batchBytes is roughly how much of an import goes in one request, and so in one transaction.
const batchBytes = 4 << 20

// An importer sends the lines of an export in batches.
type importer struct {
	client *client.Client
	// batch holds the lines that are yet to be sent, and size counts their bytes.
	batch api.ImportIn
	size  int
	total api.Imported
}

func (im *importer) add(ctx context.Context, line []byte) error {
	if im.size+len(line) > batchBytes {
		if err := im.flush(ctx); err != nil {
			return err
		}
	}
	im.batch.Body = append(im.batch.Body, line)
	im.size += len(line)
	return nil
}

func (im *importer) flush(ctx context.Context) error {
	if len(im.batch.Body) == 0 {
		return nil
	}
	done, err := client.Call(ctx, im.client, api.Import, im.batch)
	if err != nil {
		return err
	}

	im.total.Merge(done)
	im.batch = api.ImportIn{}
	im.size = 0
	return nil
}

// ImportExport stores an export. After an error, what came before it may be stored, and importing it again is harmless.
func (c Connection) ImportExport(ctx context.Context, r io.Reader) (api.Imported, error) {
	im := &importer{client: c.Client}
	err := im.addExport(ctx, r)
	return im.total, err
}

func (im *importer) addExport(ctx context.Context, r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, api.MaxBulkJSON)

	ended := false
	for before := 0; lines.Scan(); before++ {
		line := lines.Bytes()
		if ended {
			if len(line) > 0 {
				return errors.New("more follows the export's last line; import each export from its own file")
			}
			continue
		}

		var err error
		ended, err = checkLine(line, before)
		if err != nil {
			return err
		}
		if before == 0 || ended {
			continue
		}
		if err := im.add(ctx, bytes.Clone(line)); err != nil {
			return err
		}
	}

	// The lines that could be read are stored, even if the rest could not.
	if err := errors.Join(lines.Err(), im.flush(ctx)); err != nil {
		return err
	}
	if !ended {
		return errors.New("it is cut short, so only what it has was imported; export again, and import that")
	}
	return nil
}

// checkLine checks a line of an export that has so many before it, and reports whether it is the last.
// The first has the format's version, and the last counts the others.
func checkLine(line []byte, before int) (isLast bool, _ error) {
	var frame struct {
		Version int  `json:"sickbayExport"`
		End     *int `json:"end"`
	}
	if err := jsoncodec.Unmarshal(line, &frame); err != nil {
		return false, fmt.Errorf("line %d is cut short or damaged: %w", before+1, err)
	}

	if before == 0 && frame.Version != api.ExportVersion {
		const otherVersion = "it is an export of version %d, and this sickbay reads version %d; upgrade it"
		return false, fmt.Errorf(otherVersion, frame.Version, api.ExportVersion)
	}
	if frame.End != nil && *frame.End != before {
		return false, fmt.Errorf("it should have %d lines before its last, and has %d", *frame.End, before)
	}
	return frame.End != nil, nil
}

// ImportCSV stores a history in the CSV form as trusted runs of a suite.
func (c Connection) ImportCSV(ctx context.Context, r io.Reader, suite string) (api.Imported, error) {
	settings, err := client.Call(ctx, c.Client, api.GetSuite, api.InSuite{Suite: suite})
	if err != nil {
		return api.Imported{}, err
	}

	im := &importer{client: c.Client}
	for run, err := range csvhistory.Read(r, settings.Model().Trunk()) {
		if err != nil {
			return im.total, err
		}
		run.Origin.Suite = suite
		if err := im.addRun(ctx, run); err != nil {
			return im.total, err
		}
	}

	err = im.flush(ctx)
	return im.total, err
}

// addRun adds a run of a CSV as one part. Its ID comes from its name and time, so that a second import changes nothing.
func (im *importer) addRun(ctx context.Context, run *gate.RecordedPart) error {
	id := partIDPrefix + digest(partIDBytes, run.Origin.Run, run.Origin.Variant, run.Origin.Started)
	part := partfile.New(id, run)
	part.Trusted = true

	line, err := jsoncodec.Marshal(api.Item{Part: part})
	if err != nil {
		return err
	}
	return im.add(ctx, line)
}
