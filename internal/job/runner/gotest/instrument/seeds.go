package instrument

import (
	"bytes"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sickbay/internal/job/runner/gotest/instrument/probe/plan"
)

// Go has no setting for the order of a map, and none for the numbers of math/rand/v2. So the standard library is changed.
// Unlike a rewriting of the project's loops, that reaches dependencies and reflect too, and gives only orders that Go
// itself could give. Each change is made only if the source is as expected, and the probe then checks that it works.

//go:embed seeded
var seededSource embed.FS

// A patch is all the changes that one lever needs.
type patch struct {
	edits []edit
	// added holds the name of a file in the folder seeded, by the standard package that it is added to.
	added map[string]string
}

// An edit replaces each match of a pattern in some files under GOROOT/src. At least one must match.
type edit struct{ glob, pattern, replacement string }

var patches = map[string]patch{
	plan.IterationLever: {
		edits: []edit{
			// The layout of a large map comes from the process's hash key and the map's own seed. Both become constant.
			{"runtime/alg.go", `\bbootstrapRand\(\)`, `(uint64(i+1) * 0x9e3779b97f4a7c15)`},
			{"internal/runtime/maps/*.go", `, (it\.)?m\.seed\)`, `, 0)`},
			// A range starts at a random place in that layout.
			{"internal/runtime/maps/table.go", `it\.entryOffset = rand\(\)`, `it.entryOffset = sickbayOffset(typ, m)`},
			{"internal/runtime/maps/table.go", `it\.dirOffset = rand\(\)`, `it.dirOffset = sickbayOffset(typ, m)`},
		},
		added: map[string]string{"internal/runtime/maps": "maps.go.txt", "runtime": "runtime.go.txt"},
	},
	plan.RandomLever: {
		edits: []edit{
			{"math/rand/rand.go", `(return |int64\()runtime_rand\(\)`, `${1}sickbayDraw()`},
			{"math/rand/v2/rand.go", `return runtime_rand\(\)`, `return SickbayDraw()`},
			{"math/rand/rng.go", `type rngSource struct \{`, `$0 sickbayClock;`},
			{"math/rand/rng.go", `func \(rng \*rngSource\) Seed\(`, `func (rng *rngSource) ownSeed(`},
			{"math/rand/rng.go", `func \(rng \*rngSource\) Uint64\(`, `func (rng *rngSource) ownUint64(`},
		},
		added: map[string]string{"math/rand": "rand.go.txt", "math/rand/v2": "randv2.go.txt"},
	},
}

// CanSeed reports whether the standard library under a GOROOT is one that AddSeeds can change for a lever.
func CanSeed(goroot, lever string) bool {
	_, err := editedFiles(goroot, patches[lever].edits)
	return err == nil
}

// AddSeeds changes the standard library so that the probe has a lever.
func (s *Sources) AddSeeds(goroot, lever string) error {
	edited, err := editedFiles(goroot, patches[lever].edits)
	if err != nil {
		return err
	}
	maps.Copy(s.Files, edited)

	for importPath, name := range patches[lever].added {
		text, err := seededSource.ReadFile("seeded/" + name)
		if err != nil {
			return err
		}
		s.Files[filepath.Join(goroot, "src", importPath, "sickbay.go")] = text
	}

	seeder, err := seededSource.ReadFile("seeded/probe_" + lever + ".go.txt")
	if err != nil {
		return err
	}
	s.addToProbe(lever+".go", seeder)
	return nil
}

// editedFiles returns the text of each file that some edits change, by its path.
func editedFiles(goroot string, edits []edit) (map[string][]byte, error) {
	edited := map[string][]byte{}
	for _, e := range edits {
		if err := e.apply(goroot, edited); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

// apply makes an edit, on top of those that have been made already.
func (e edit) apply(goroot string, edited map[string][]byte) error {
	paths, err := filepath.Glob(filepath.Join(goroot, "src", e.glob))
	if err != nil {
		return err
	}
	pattern := regexp.MustCompile(e.pattern)

	matched := false
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		text, wasEdited := edited[path]
		if !wasEdited {
			if text, err = os.ReadFile(path); err != nil {
				return err
			}
		}
		if changed := pattern.ReplaceAll(text, []byte(e.replacement)); !bytes.Equal(changed, text) {
			edited[path] = changed
			matched = true
		}
	}
	if !matched {
		return fmt.Errorf("this version of Go has no %s in %s", e.pattern, e.glob)
	}
	return nil
}
