package health

// A testSet is a set of tests, with one bit for each test's number. The zero value is empty.
type testSet []uint64

const bitsPerWord = 64

func (s testSet) has(test TestNumber) bool {
	word := int(test / bitsPerWord)
	return word < len(s) && s[word]&(1<<(test%bitsPerWord)) != 0
}

func (s *testSet) add(test TestNumber) {
	word := int(test / bitsPerWord)
	if missing := word + 1 - len(*s); missing > 0 {
		*s = append(*s, make(testSet, missing)...)
	}
	(*s)[word] |= 1 << (test % bitsPerWord)
}
