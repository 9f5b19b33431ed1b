package maven

import "slices"

// A javaRandom is the state of Java's Random, whose algorithm its documentation fixes.
type javaRandom uint64

const javaMultiplier = 0x5DEECE66D

func newJavaRandom(seed uint64) javaRandom { return javaRandom(seed ^ javaMultiplier) }

// nextInt returns a number below n. Java draws again once in many millions of times, which is left out here.
func (r *javaRandom) nextInt(n int) int {
	const (
		increment = 11
		stateBits = 48
		drawnBits = 31
	)
	*r = (*r*javaMultiplier + increment) & (1<<stateBits - 1)
	drawn := int(*r >> (stateBits - drawnBits))

	if isPowerOfTwo := n&(n-1) == 0; isPowerOfTwo {
		return (drawn * n) >> drawnBits
	}
	return drawn % n
}

// javaShuffle returns some items as Collections.shuffle orders them by a seed. JUnit's random orderers use that.
func javaShuffle(items []string, seed uint64) []string {
	shuffled := slices.Clone(items)
	random := newJavaRandom(seed)
	for count := len(shuffled); count > 1; count-- {
		picked := random.nextInt(count)
		shuffled[count-1], shuffled[picked] = shuffled[picked], shuffled[count-1]
	}
	return shuffled
}
