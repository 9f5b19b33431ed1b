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

// LoadEither is Load for files that may all be part files instead.
func LoadEither(in checkout.Repo, stdin io.Reader, arguments ...[]File) (_ result.Report, parts []*partfile.Part, _ error) {
	var loads []*load
	byPath := map[string]*load{}
	for _, files := range arguments {
		for _, f := range files {
			if byPath[f.Path] == nil {
				byPath[f.Path] = &load{File: f}
				loads = append(loads, byPath[f.Path])
			}
			byPath[f.Path].Maybe = byPath[f.Path].Maybe && f.Maybe
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, l := range loads {
		group.Go(func() error { l.read(in, stdin); return nil })
	}
	_ = group.Wait() // each load keeps its own error

	var reports []result.Report
	var errs []error
	var aPart, aReport string
	for _, l := range loads {
		switch {
		case l.err != nil:
			errs = append(errs, fmt.Errorf("%s: %w", l.Name, cause(l.err)))
		case l.part != nil:
			parts, aPart = append(parts, l.part), l.Name
		case !l.ignored:
			reports, aReport = append(reports, l.report), l.Name
		}
	}
	if parts != nil && reports != nil {
		errs = append(errs, fmt.Errorf("%s is a part file, and %s a report; give only one kind", aPart, aReport))
	}
	for _, files := range arguments {
		errs = append(errs, needReport(files, byPath))
	}
	if err := errors.Join(errs...); err != nil {
		return result.Merge(reports...), nil, err
	}
	return result.Merge(reports...), parts, nil
}

func needReport(files []File, byPath map[string]*load) error {
	for _, f := range files {
		if !byPath[f.Path].ignored {
			return nil
		}
	}
	if len(files) == 0 {
		return nil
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

func (l *load) read(in checkout.Repo, stdin io.Reader) {
	if l.Path == Stdin {
		l.report, l.part, l.err = report.ReadEither(stdin)
	} else {
		l.report, l.part, l.err = l.readFile()
	}
	if _, unknown := errors.AsType[report.UnrecognisedError](l.err); l.Maybe && unknown {
		l.err, l.ignored = nil, true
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
	if info, err := f.Stat(); err == nil && info.Size() > scan.MaxBytes && !l.Maybe {
		return result.Report{}, nil, scan.ErrTooLarge
	}
	return report.ReadEither(f)
}

// Locate makes the files of results relative to the repository, and their
// scopes too where those are files.
func Locate(in checkout.Repo, results []*result.Result) {
	located, taken := map[string]string{}, map[string]bool{}
	for _, r := range results {
		if r.File == "" {
			continue
		}
		file, ok := located[r.File]
		if !ok {
			// Two files must not become one, or their tests would share a quarantine.
			if file = in.Locate(r.File); taken[file] {
				file = r.File
			}
			located[r.File], taken[file] = file, true
		}
		if r.Scope == r.File {
			r.Scope = file
		}
		r.File = file
	}
}
