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
// skipIsFixed is given the places of a node and of a call of Skip in it. It says, from the source,
// whether that call plainly cannot depend on a spec.
func Take(folder, importPath string, skipIsFixed func(node, place string) bool) (*SpecSuite, error) {
	path := filepath.Join(folder, eventsFile(importPath))
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	// The file goes even if it is damaged, so that the next run does not add to it.
	processes, readErr := readProcesses(file)
	closeErr := file.Close()
	removeErr := os.Remove(path)
	if err := errors.Join(readErr, closeErr, removeErr); err != nil {
		return nil, err
	}
	return newSuite(importPath, processes, skipIsFixed), nil
}

// readProcesses reads the hook's events, and returns the processes in which a suite began.
func readProcesses(r io.Reader) ([]*process, error) {
	var all []*process
	current := &process{}
	events := json.NewDecoder(r)
	for {
		var e event
		err := events.Decode(&e)
		ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) // A process may die as it writes.
		if err != nil && !ended {
			return nil, err
		}

		processIsOver := ended || e.Process
		if processIsOver && current.ranSuite() {
			all = append(all, current)
			current = &process{}
		}
		if ended {
			return all, nil
		}
		current.add(e)
	}
}

// ranSuite reports whether the process came as far as starting a suite.
func (p *process) ranSuite() bool { return p.seed != "" || p.report != nil }

// add takes in one event. The report of the whole suite replaces what was known of its specs.
func (p *process) add(e event) {
	switch {
	case e.Seed != "":
		p.seed = e.Seed.String()
	case e.Started != nil:
		p.unfinished = e.Started
	case e.Ended != nil:
		p.specs = append(p.specs, e.Ended)
		p.unfinished = nil
	case e.Suite != nil:
		p.specs = e.Suite.SpecReports
		p.report = e.Suite
	}
}
