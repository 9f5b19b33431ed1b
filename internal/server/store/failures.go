package store

import (
	"encoding/binary"
	"slices"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// A FailureDigest is what health and monitors need of a result that failed an attempt. Reading
// that from bodies would take ten times as long. A change to result.Sign needs a migration here.
type FailureDigest struct {
	Position   int
	BySubtests bool
	// OnEvidence means that the rule which applied has that guard.
	OnEvidence bool
	// Micros is the duration of its failed attempts.
	Micros     int64
	Signatures []result.Signature
}

func failureOf(position int, w *partfile.Result, rules []partfile.RuleInForce) FailureDigest {
	r := w.Result()
	f := FailureDigest{Position: position, BySubtests: r.BySubtests, Signatures: r.Signatures()}
	f.OnEvidence = w.Rule != "" && slices.ContainsFunc(rules, func(g partfile.RuleInForce) bool { return g.Source == w.Rule && g.Evidence != nil })
	for _, a := range r.Attempts {
		if a.Outcome == result.Failed {
			f.Micros += max(0, a.Duration.Microseconds())
		}
	}
	return f
}

// FailureAt returns that of the result at a position, which must have failed an attempt.
func (p *Part) FailureAt(position int) FailureDigest {
	i, _ := slices.BinarySearchFunc(p.Failures, position, func(f FailureDigest, position int) int { return f.Position - position })
	return p.Failures[i]
}

// encodeFailures writes each as varints: its position, flags, duration and signatures, with a signature's text the first time that it comes.
func encodeFailures(failures []FailureDigest) []byte {
	data, numbers := []byte{}, map[result.Signature]int{}
	put := func(n int64) { data = binary.AppendUvarint(data, uint64(n)) }
	for _, f := range failures {
		flags := int64(len(f.Signatures)) << 2
		for i, flag := range []bool{f.BySubtests, f.OnEvidence} {
			if flag {
				flags |= 1 << i
			}
		}
		put(int64(f.Position))
		put(flags)
		put(max(0, f.Micros))
		for _, s := range f.Signatures {
			number, known := numbers[s]
			if !known {
				number = len(numbers)
				numbers[s] = number
			}
			if put(int64(number)); !known {
				put(int64(len(s)))
				data = append(data, s...)
			}
		}
	}
	return data
}

func decodeFailures(data []byte) (failures []FailureDigest, _ error) {
	in, signatures := varints{data: data}, []result.Signature(nil)
	for len(in.data) > 0 && !in.damaged {
		position, flags := in.next(), in.next()
		f := FailureDigest{Position: position, BySubtests: flags&1 != 0, OnEvidence: flags&2 != 0, Micros: int64(in.next())}
		for range flags >> 2 {
			number := in.next()
			if number == len(signatures) {
				signatures = append(signatures, result.Signature(in.text()))
			}
			if in.damaged || number >= len(signatures) {
				return nil, errDamaged
			}
			if f.Signatures == nil { // nearly all have one, which needs no slice of its own
				f.Signatures = signatures[number : number+1 : number+1]
			} else {
				f.Signatures = append(f.Signatures, signatures[number])
			}
		}
		failures = append(failures, f)
	}
	if in.damaged {
		return nil, errDamaged
	}
	return failures, nil
}
