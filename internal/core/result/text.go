package result

import (
	"fmt"
	"slices"
	"strings"
)

// These names are stored, in part files and in histories.
var (
	outcomeNames = []string{"failed", "flaky", "passed", "skipped"}
	styleNames   = []string{"arrow", "space", "python", "go"}
	proofNames   = []string{"none", "unconsented", "reports", "muted", "confirmed"}
)

func (o Outcome) String() string { return outcomeNames[o] }
func (p Proof) String() string   { return proofNames[p] }

// MarshalText returns the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(outcomeNames[o]), nil }

// MarshalText returns the style's name.
func (s Style) MarshalText() ([]byte, error) { return []byte(styleNames[s]), nil }

// MarshalText returns the proof's name.
func (p Proof) MarshalText() ([]byte, error) { return []byte(proofNames[p]), nil }

// UnmarshalText reads an outcome's name.
func (o *Outcome) UnmarshalText(name []byte) error { return lookUp(o, outcomeNames, name) }

// UnmarshalText reads a style's name.
func (s *Style) UnmarshalText(name []byte) error { return lookUp(s, styleNames, name) }

// UnmarshalText reads a proof's name.
func (p *Proof) UnmarshalText(name []byte) error { return lookUp(p, proofNames, name) }

// lookUp sets a value to the position of a name among some names.
func lookUp[T ~uint8](value *T, names []string, name []byte) error {
	i := slices.Index(names, string(name))
	if i < 0 {
		return fmt.Errorf("%.40q is not one of %s", string(name), strings.Join(names, ", "))
	}
	*value = T(i)
	return nil
}
