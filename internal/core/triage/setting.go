package triage

import (
	"math"
	"strconv"
	"strings"
)

// A setting is one key of a machine's fingerprint, with a value for it.
type setting struct {
	key, value string
}

// usualSuspects are the settings to try where the history points to nothing.
// At any hour, one of the first two time zones is on another date than UTC.
var usualSuspects = []setting{
	{key: "timeZone", value: "Pacific/Kiritimati"},
	{key: "timeZone", value: "Pacific/Pago_Pago"},
	{key: "timeZone", value: "UTC"},
	{key: "locale", value: "tr_TR.UTF-8"},
	{key: "locale", value: "en_US.UTF-8"},
	{key: "locale", value: "C"},
	{key: "cpus", value: "1"},
}

// conditions returns the conditions that run the subject alone with the setting, and whether a trial can have them.
// It cannot have another operating system, for example, or a variable that is not safe to set.
func (s setting) conditions() (c Conditions, possible bool) {
	c = alone
	variable, isVariable := strings.CutPrefix(s.key, "env.")
	switch {
	case s.key == "timeZone":
		c.Env = map[string]string{"TZ": s.value}
	case s.key == "locale":
		c.Env = map[string]string{"LC_ALL": s.value, "LANG": s.value}
	case s.key == "cpus" || s.key == "cpuLimit":
		c.CPUs = leadingNumber(s.value)
	case isVariable:
		c.Env = map[string]string{variable: s.value}
	}

	setsSomething := c.Env != nil || c.CPUs > 0
	return c, setsSomething && c.Check() == nil
}

// implausibleNumber is more than any machine has of CPUs or of MiB.
const implausibleNumber = 1e9

// leadingNumber returns the number that a value such as "1.5" or "512 MiB" starts with, rounded up.
// It returns 0 if the value starts with no plausible number.
func leadingNumber(value string) int {
	firstWord, _, _ := strings.Cut(value, " ")
	number, err := strconv.ParseFloat(firstWord, 64)
	if err != nil {
		return 0
	}

	plausible := 0 < number && number < implausibleNumber
	if !plausible {
		return 0
	}
	return int(math.Ceil(number))
}

// UsualSettings returns the conditions of the time zones, locales and CPUs that tests most often depend on.
func UsualSettings() []Conditions {
	var all []Conditions
	for _, s := range usualSuspects {
		c, _ := s.conditions() // A trial can have each of them.
		all = append(all, c)
	}
	return all
}
