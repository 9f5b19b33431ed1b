package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"
)

// An object reads the members of a JSON object by type. A member that is
// missing or wrong reads as the zero value, and a wrong one leaves a fault, so
// that reading can go on and find the rest.
type object struct {
	doc     *document
	what    string // in messages, such as "the entry"
	line    int
	members map[string]*hujson.Value // nil if the value is no object
	faults  *[]fault
}

// object reads value, which may have only the given keys. A nil value is an absent object.
func (d *document) object(value *hujson.Value, what string, faults *[]fault, keys ...string) *object {
	o := &object{doc: d, what: what, faults: faults}
	if value == nil {
		return o
	}
	o.line = d.line(value.StartOffset)
	fields, ok := value.Value.(*hujson.Object)
	if !ok {
		o.faultAt(o.line, "%s must be an object in braces, with keys from: %s", what, strings.Join(keys, ", "))
		return o
	}

	o.members = map[string]*hujson.Value{}
	for i := range fields.Members {
		member := &fields.Members[i]
		key := stringValue(&member.Name)
		line := d.line(member.Name.StartOffset)
		switch {
		case !slices.Contains(keys, key):
			o.faultAt(line, "%s has the unknown key %q; %s", what, key, suggest(key, keys))
		case o.has(key):
			o.faultAt(line, "%s has the key %q twice; keep one", what, key)
		default:
			o.members[key] = &member.Value
		}
	}
	return o
}

// suggest says what to write in place of an unknown key. It takes the key for a
// known one if, apart from case and punctuation, either starts with the other.
func suggest(unknown string, keys []string) string {
	const shortestStart = 3
	plain := strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(unknown))
	for _, key := range keys {
		lower := strings.ToLower(key)
		isAlike := strings.HasPrefix(lower, plain) || strings.HasPrefix(plain, lower)
		if isAlike && len(plain) >= shortestStart {
			return fmt.Sprintf("did you mean %q?", key)
		}
	}
	return "remove it, or use one of: " + strings.Join(keys, ", ")
}

// stringValue returns the text of a JSON string, or "" for any other value.
func stringValue(value *hujson.Value) string {
	if l, ok := value.Value.(hujson.Literal); ok && l.Kind() == '"' {
		return l.String()
	}
	return ""
}

// faultAt records a fault, unless it repeats the last one, as the items of a list can.
func (o *object) faultAt(line int, format string, args ...any) {
	f := fault{line: line, message: fmt.Sprintf(format, args...)}
	faults := *o.faults
	if len(faults) > 0 && faults[len(faults)-1] == f {
		return
	}
	*o.faults = append(*o.faults, f)
}

// fault records what is wrong with the value of a key that is present.
func (o *object) fault(key, format string, args ...any) {
	o.faultAt(o.doc.line(o.members[key].StartOffset), format, args...)
}

func (o *object) has(key string) bool { return o.members[key] != nil }

// require records a fault if the object lacks a key. The meaning says what its value would be.
func (o *object) require(key, meaning string) {
	if o.members != nil && !o.has(key) {
		o.faultAt(o.line, "%s has no %q; add %s", o.what, key, meaning)
	}
}

// object reads a member that is an object, which may have only the given keys.
func (o *object) object(key string, keys ...string) *object {
	return o.doc.object(o.members[key], strconv.Quote(key), o.faults, keys...)
}

// text reads a member that is a string, and not a blank one.
func (o *object) text(key string) string {
	if !o.has(key) {
		return ""
	}
	s := stringValue(o.members[key])
	if strings.TrimSpace(s) == "" {
		o.fault(key, "%q must be text in quotes, and not blank; fill it in", key)
		return ""
	}
	return s
}

// pattern reads a member that is a regular expression.
func (o *object) pattern(key string) *regexp.Regexp {
	source := o.text(key)
	if source == "" {
		return nil
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		o.fault(key, `%q is not a regular expression (%v); to match a character such as ( itself, put \\ before it`, key, err)
	}
	return pattern
}

// number reads a member that is a positive whole number of up to 16 bits.
func (o *object) number(key string) int {
	if !o.has(key) {
		return 0
	}
	digits, _ := o.members[key].Value.(hujson.Literal)
	n, err := strconv.ParseUint(string(digits), 10, 16)
	if err != nil || n == 0 {
		o.fault(key, "%q must be a whole number from 1 to 65535, without quotes", key)
		return 0
	}
	return int(n)
}

func (o *object) array(key string) []hujson.Value {
	if !o.has(key) {
		return nil
	}
	array, ok := o.members[key].Value.(*hujson.Array)
	if !ok {
		o.fault(key, "%q must be a list; put it in square brackets", key)
		return nil
	}
	return array.Elements
}

// texts reads a member that is a list of strings, and trims the space around each.
func (o *object) texts(key string) (all []string) {
	for _, item := range o.array(key) {
		if s := strings.TrimSpace(stringValue(&item)); s != "" {
			all = append(all, s)
		} else {
			o.fault(key, "each item of %q must be text in quotes, and not blank", key)
		}
	}
	return all
}

// date reads a member that is a day, as its midnight in UTC.
func (o *object) date(key string) time.Time {
	text := o.text(key)
	date, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	if text != "" && (err != nil || date.IsZero()) {
		o.fault(key, "%q is not a date that exists; write a real day as YYYY-MM-DD", text)
	}
	return date
}

// lineOf returns the line of a key's value, or the object's own line if it lacks the key.
func (o *object) lineOf(key string) int {
	if !o.has(key) {
		return o.line
	}
	return o.doc.line(o.members[key].StartOffset)
}
