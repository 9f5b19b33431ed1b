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
	// Position is the result's position in its part.
	Position int
	// BySubtests marks a Go test that has a failed subtest, which fails it too.
	BySubtests bool
	// OnEvidence means that the rule which applied is guarded by evidence.
	OnEvidence bool
	// Micros is the duration of the result's failed attempts.
	Micros     int64
	Signatures []result.Signature
}

// failureOf returns the digest of a result that failed an attempt. rules are those that were in force for its part.
func failureOf(position int, stored *partfile.Result, rules []partfile.RuleInForce) FailureDigest {
	r := stored.Result()
	digest := FailureDigest{
		Position:   position,
		BySubtests: r.BySubtests,
		OnEvidence: stored.Rule != "" && isGuardedByEvidence(stored.Rule, rules),
		Signatures: r.Signatures(),
	}
	for _, attempt := range r.Attempts {
		if attempt.Outcome == result.Failed {
			digest.Micros += max(0, attempt.Duration.Microseconds())
		}
	}
	return digest
}

func isGuardedByEvidence(source string, rules []partfile.RuleInForce) bool {
	return slices.ContainsFunc(rules, func(r partfile.RuleInForce) bool { return r.Source == source && r.Evidence != nil })
}

// FailureAt returns the digest of the result at a position, which must have failed an attempt.
func (p *Part) FailureAt(position int) FailureDigest {
	byPosition := func(digest FailureDigest, position int) int { return digest.Position - position }
	i, _ := slices.BinarySearchFunc(p.Failures, position, byPosition)
	return p.Failures[i]
}

// An encoded digest's header has these flags in its lowest bits, and the count of its signatures above them.
const (
	flagBySubtests = 1 << 0
	flagOnEvidence = 1 << 1
	headerFlagBits = 2
)

func (f FailureDigest) header() int64 {
	header := int64(len(f.Signatures)) << headerFlagBits
	if f.BySubtests {
		header |= flagBySubtests
	}
	if f.OnEvidence {
		header |= flagOnEvidence
	}
	return header
}

// encodeFailures writes each digest as varints: its position, its header, its duration, and a number for each signature.
// Signatures are numbered as they first come, and only then is the number followed by the signature's length and text.
func encodeFailures(failures []FailureDigest) []byte {
	data := []byte{}
	put := func(n int64) { data = binary.AppendUvarint(data, uint64(n)) }

	numbers := map[result.Signature]int{}
	for _, digest := range failures {
		put(int64(digest.Position))
		put(digest.header())
		put(max(0, digest.Micros))

		for _, signature := range digest.Signatures {
			if number, known := numbers[signature]; known {
				put(int64(number))
				continue
			}
			number := len(numbers)
			numbers[signature] = number
			put(int64(number))
			put(int64(len(signature)))
			data = append(data, signature...)
		}
	}
	return data
}

// decodeFailures reads what encodeFailures wrote.
func decodeFailures(data []byte) ([]FailureDigest, error) {
	in := varints{data: data}
	var failures []FailureDigest
	var signatures []result.Signature // by number
	for len(in.data) > 0 && !in.damaged {
		position := in.next()
		header := in.next()
		digest := FailureDigest{
			Position:   position,
			BySubtests: header&flagBySubtests != 0,
			OnEvidence: header&flagOnEvidence != 0,
			Micros:     int64(in.next()),
		}

		for range header >> headerFlagBits {
			number := in.next()
			isNew := number == len(signatures)
			if isNew {
				signatures = append(signatures, result.Signature(in.text()))
			}
			if in.damaged || number >= len(signatures) {
				return nil, errDamaged
			}
			if digest.Signatures == nil {
				// Nearly all digests have one signature, which needs no slice of its own. An append will copy this one.
				digest.Signatures = signatures[number : number+1 : number+1]
			} else {
				digest.Signatures = append(digest.Signatures, signatures[number])
			}
		}
		failures = append(failures, digest)
	}
	if in.damaged {
		return nil, errDamaged
	}
	return failures, nil
}
