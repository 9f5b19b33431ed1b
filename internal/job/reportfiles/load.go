package reportfiles

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/report"
	"sickbay/internal/report/scan"
)

// Load reads the files of each argument, several at a time, and merges them.
// Its error joins one for every file that could not be read, and for every
// argument with no report among its files. It returns what the others hold all the same.
func Load(in checkout.Repo, stdin io.Reader, arguments ...[]File) (result.Report, error) {
	merged, parts, err := LoadEither(in, stdin, arguments...)
	if len(parts) > 0 {
		err = fmt.Errorf("%s: %w", slices.Concat(arguments...)[0].Name, report.ErrPart)
	}
	return merged, err
}

// LoadEither is Load for files that may all be part files instead. With an error, it returns no parts.
func LoadEither(in checkout.Repo, stdin io.Reader, arguments ...[]File) (result.Report, []*partfile.Part, error) {
	loads, byPath := planLoads(arguments)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, l := range loads {
		group.Go(func() error {
			l.read(in, stdin)
			return nil // Each load keeps its own error.
		})
	}
	_ = group.Wait()

	reports, parts, errs := sortLoads(loads)
	for _, files := range arguments {
		errs = append(errs, requireReport(files, byPath))
	}
	merged := result.Merge(reports...)
	if err := errors.Join(errs...); err != nil {
		return merged, nil, err
	}
	return merged, parts, nil
}

// planLoads returns a load for each file, in order and by path. A file that several arguments name is read once.
func planLoads(arguments [][]File) ([]*load, map[string]*load) {
	var loads []*load
	byPath := map[string]*load{}
	for _, f := range slices.Concat(arguments...) {
		l := byPath[f.Path]
		if l == nil {
			l = &load{File: f}
			byPath[f.Path] = l
			loads = append(loads, l)
		}
		if !f.Maybe {
			l.Maybe = false // If any argument says that it is a report, it has to be one.
		}
	}
	return loads, byPath
}

// sortLoads divides finished loads by what they gave. It is an error to have both reports and parts.
func sortLoads(loads []*load) (reports []result.Report, parts []*partfile.Part, errs []error) {
	var partName, reportName string
	for _, l := range loads {
		switch {
		case l.err != nil:
			errs = append(errs, fmt.Errorf("%s: %w", l.Name, withoutPath(l.err)))
		case l.part != nil:
			parts = append(parts, l.part)
			partName = l.Name
		case !l.ignored:
			reports = append(reports, l.report)
			reportName = l.Name
		}
	}

	if len(parts) > 0 && len(reports) > 0 {
		errs = append(errs, fmt.Errorf("%s is a part file, and %s a report; give only one kind", partName, reportName))
	}
	return reports, parts, errs
}

// requireReport returns an error if every file of an argument turned out to be something other than a report.
func requireReport(files []File, byPath map[string]*load) error {
	if len(files) == 0 {
		return nil
	}
	for _, f := range files {
		if !byPath[f.Path].ignored {
			return nil
		}
	}
	return fmt.Errorf("%s: %w, nor is any file beside it", files[0].Name, scan.ErrForeign)
}

// A load is the reading of one file.
type load struct {
	File
	report  result.Report
	part    *partfile.Part
	err     error
	ignored bool // it might have been a report, and is not
}

// read fills in the load with what its file holds, or with why it cannot be read.
func (l *load) read(in checkout.Repo, stdin io.Reader) {
	if l.Path == Stdin {
		l.report, l.part, l.err = report.ReadEither(stdin)
	} else {
		l.report, l.part, l.err = l.readFile()
	}

	_, unrecognised := errors.AsType[report.UnrecognisedError](l.err)
	if l.Maybe && unrecognised {
		l.err = nil
		l.ignored = true
	}
	if len(l.report.Results) == 0 && !l.report.Fragment {
		l.report.Empty = []string{l.Name}
	}
	Locate(in, l.report.Results)
}

func (l *load) readFile() (result.Report, *partfile.Part, error) {
	f, err := os.Open(l.Path)
	if err != nil {
		return result.Report{}, nil, err
	}
	defer f.Close()

	// A huge file that need not be a report, such as a video, is left for its first bytes to tell.
	info, err := f.Stat()
	isTooLarge := err == nil && info.Size() > scan.MaxBytes
	if isTooLarge && !l.Maybe {
		return result.Report{}, nil, scan.ErrTooLarge
	}
	return report.ReadEither(f)
}

// Locate makes the files of results relative to the repository, and their
// scopes too where those are files.
func Locate(in checkout.Repo, results []*result.Result) {
	located := map[string]string{} // by the file as the report has it
	taken := map[string]bool{}
	for _, r := range results {
		if r.File == "" {
			continue
		}

		file, known := located[r.File]
		if !known {
			file = in.Locate(r.File)
			// Two files must not become one, or their tests would share a quarantine.
			if taken[file] {
				file = r.File
			}
			located[r.File] = file
			taken[file] = true
		}

		if r.Scope == r.File {
			r.Scope = file
		}
		r.File = file
	}
}
