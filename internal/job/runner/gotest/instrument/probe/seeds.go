//go:build go1.22

package probe

import (
	"hash/fnv"

	"sickbay/internal/job/runner/gotest/instrument/probe/plan"
)

// A seeder controls one source of chance, by way of a change to the standard library.
type seeder struct {
	// set restarts the source from a seed, which is never 0.
	set func(seed uint64)
	// sample draws from the source, and returns what came as text.
	sample func() string
}

// seeders holds the seeders of this build, by lever. The files that go with each change to the standard library fill it.
var seeders = map[string]seeder{}

// checkSeeders reports the request's seeds that have no effect, as under a version of Go that draws its numbers elsewhere.
func (p *probe) checkSeeders() {
	for lever, first := range p.request.Seeds {
		source, isBuiltIn := seeders[lever]
		if !isBuiltIn || !source.works() {
			p.notify(plan.ProbeNotice{Failed: lever})
			continue
		}
		source.set(uint64(first)) // TestMain's own set-up comes next.
	}
}

// works reports whether the seed, and nothing else, decides what the source gives.
func (s seeder) works() bool {
	sampleWith := func(seed uint64) string {
		s.set(seed)
		return s.sample()
	}
	first := sampleWith(1)
	other := sampleWith(2)
	again := sampleWith(1)
	return first == again && first != other
}

// seed seeds each source for one round of a test. The test's name goes in, so that no two tests draw the same numbers.
func (p *probe) seed(test string, round int) {
	for lever, first := range p.request.Seeds {
		if source, isBuiltIn := seeders[lever]; isBuiltIn {
			source.set(mix(hashOf(test), uint64(first+round)) | 1)
		}
	}
}

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}

// mix returns a hash of two numbers. Its constants are those of SplitMix64.
func mix(a, b uint64) uint64 {
	x := (a+1)*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
