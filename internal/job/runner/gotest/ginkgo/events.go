package ginkgo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// An event is one line from the hook. It has one of these fields.
type event struct {
	Process        bool // a test binary has started
	Seed           json.Number
	Started, Ended *spec
	Suite          *report
}

// A report is Ginkgo's own, of a whole suite.
type report struct {
	SuiteDescription           string
	SuiteSucceeded             bool
	SpecialSuiteFailureReasons []string
	SpecReports                []*spec
}

// A spec is Ginkgo's report of an It, or of a node of the suite's own, such as BeforeSuite.
type spec struct {
	ContainerHierarchyTexts  []string
	ContainerHierarchyLabels [][]string
	LeafNodeType             string
	LeafNodeText             string
	LeafNodeLabels           []string
	LeafNodeLocation         location

	State                      string
	RunTime                    time.Duration
	NumAttempts                int
	MaxMustPassRepeatedly      int
	Failure                    failure
	AdditionalFailures         []struct{ Failure failure }
	CapturedGinkgoWriterOutput string
}

// A failure also says why a spec skipped.
type failure struct {
	Message, ForwardedPanic       string
	Location, FailureNodeLocation location
	FailureNodeType               string
}

type location struct {
	FileName       string
	LineNumber     int
	FullStackTrace string
}

func (l location) String() string { return fmt.Sprintf("%s:%d", l.FileName, l.LineNumber) }

// A process is what the hook saw in one start of a test binary.
type process struct {
	seed       string
	specs      []*spec
	unfinished *spec
	report     *report // nil if the suite never ended
}

// Take reads what the hook has written of a package, and clears it for the next run. It returns nil if no suite ran.
// SkipIsFixed says, from the source, whether the Skip at a place within the node at another plainly cannot depend on a spec.
func Take(folder, importPath string, skipIsFixed func(node, place string) bool) (*SpecSuite, error) {
	path := filepath.Join(folder, eventsFile(importPath))
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	processes, err := readProcesses(file)
	if err := errors.Join(err, file.Close(), os.Remove(path)); err != nil {
		return nil, err
	}
	return newSuite(importPath, processes, skipIsFixed), nil
}

func readProcesses(r io.Reader) (all []*process, err error) {
	current := &process{}
	for events := json.NewDecoder(r); ; {
		var e event
		err := events.Decode(&e)
		ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) // a process may die as it writes
		if err != nil && !ended {
			return nil, err
		}
		if (ended || e.Process) && (current.seed != "" || current.report != nil) {
			all, current = append(all, current), &process{}
		}
		switch {
		case ended:
			return all, nil
		case e.Seed != "":
			current.seed = e.Seed.String()
		case e.Started != nil:
			current.unfinished = e.Started
		case e.Ended != nil:
			current.specs, current.unfinished = append(current.specs, e.Ended), nil
		case e.Suite != nil:
			current.specs, current.report = e.Suite.SpecReports, e.Suite
		}
	}
}
