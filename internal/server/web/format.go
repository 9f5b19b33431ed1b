package web

import (
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/wording"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
)

func (s *site) funcs() template.FuncMap {
	return template.FuncMap{
		"static":   func(file string) string { return "/static/" + staticVersion() + "/" + file },
		"address":  address,
		"query":    func(path string, pairs ...string) string { return withQuery(path, url.Values{}, pairs...) },
		"ruleLink": ruleLink,
		"isLink":   isLink,
		"laneOnly": laneOnly,
		"quote":    shellescape.Quote,

		"number":   func(n int) string { return humanize.Comma(int64(n)) },
		"count":    func(n int, one, many string) string { return humanize.Comma(int64(n)) + " " + noun(n, one, many) },
		"percent":  percent,
		"micros":   func(n int64) string { return length(time.Duration(n) * time.Microsecond) },
		"seconds":  func(n float64) string { return length(time.Duration(n * float64(time.Second))) },
		"relative": func(t time.Time) string { return relative(t, s.now()) },
		"iso":      func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"stamp":    func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
		"day":      func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
		"now":      s.now,

		"sentence": sentence,
		"clip":     clip,
		"short":    func(commit string) string { return fmt.Sprintf("%.7s", commit) },
		"join":     func(words []string) string { return strings.Join(words, ", ") },
		"list":     func(items ...any) []any { return items },
		"allows":   model.Suite.Allows,
		"sections": wording.NoteSections,
	}
}

func noun(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// percent never rounds to none or to all.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share > 0.999 && share < 1:
		return ">99.9%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}

func length(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return humanize.FtoaWithDigits(d.Seconds()*1000, 1) + " ms"
	case d < time.Second:
		return fmt.Sprint(d.Milliseconds(), " ms")
	case d < time.Minute:
		return humanize.FtoaWithDigits(d.Seconds(), 1) + " s"
	case d < time.Hour:
		return humanize.FtoaWithDigits(d.Minutes(), 1) + " min"
	}
	return humanize.FtoaWithDigits(d.Hours(), 1) + " h"
}

func relative(t, now time.Time) string {
	var text string
	switch d := now.Sub(t).Abs(); {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		text = fmt.Sprint(int(d.Minutes()), " min")
	case d < 36*time.Hour:
		text = fmt.Sprint(int(d.Hours()), " h")
	case d < 60*day:
		text = fmt.Sprint(int(d.Round(day)/day), " days")
	default:
		return t.UTC().Format("2 Jan 2006")
	}
	if t.After(now) {
		return "in " + text
	}
	return text + " ago"
}

// sentence gives a use case's words a capital and a full stop.
func sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" { // and not a name
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// clip keeps a page of long failures from weighing megabytes.
func clip(text string) string {
	const half = 6 << 10
	if len(text) <= 2*half {
		return text
	}
	return strings.ToValidUTF8(text[:half]+"\n\n[…] The middle is left out; \"sickbay samples test-runs --json\" has it all.\n\n"+text[len(text)-half:], "")
}

// isLink reports whether a user's text is the address of a page.
func isLink(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != ""
}

func ruleLink(r model.Rule) string {
	if r.Source == model.FromManifest {
		return withQuery(address(r.Suite, "rules"), url.Values{}, "status", "all", "id", r.ID)
	}
	return address(r.Suite, "rules", r.ID)
}

// XML cannot hold the escape character, so reports spell it. A name may have the same spelling, so only colours count.
var (
	spellings = []string{"#x1B", "&#27;", "&amp;#27;", "␛", "\ufffd"}
	colour    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d[0-9;:]*[mK]|[mK]\b)`) })
)

func withoutSpelledColours(text string) string {
	for _, spelling := range spellings {
		pieces := strings.Split(text, spelling+"[")
		for i := 1; i < len(pieces); i++ {
			if code := colour().FindString(pieces[i]); code != "" {
				pieces[i] = pieces[i][len(code):]
			} else {
				pieces[i] = spelling + "[" + pieces[i]
			}
		}
		text = strings.Join(pieces, "")
	}
	return text
}

// legible drops what only a terminal would understand, and marks what would reorder the text around it.
func legible(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && !unicode.IsSpace(c) || c > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, c) {
			return unicode.ReplacementChar
		}
		return c
	}, result.Plain(withoutSpelledColours(text)))
}
