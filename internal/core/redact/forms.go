package redact

import (
	"regexp"
	"strings"
	"sync"
)

// A pattern is tried only on lines that have one of its clues, which makes most text cost one pass.
// Its first group is what comes before the secret, and its second, if it has one, what comes after.
type pattern struct {
	clues  []string
	secret func() *regexp.Regexp
}

func newPattern(clues, expression string) pattern {
	return pattern{strings.Fields(clues), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

const (
	secretWords = "pass pwd secret token key credential"
	secretName  = `(?i:pass(?:word|wd|phrase)|[_;-]pwd|secret|token|(?:api|access|private|secret|account|signing|license|auth)[_-]?key|credentials?|(?-i:[A-Z]_(?:PASS|KEY)))`
)

var passwordInURL = newPattern("://", `(\w://[^\s/:@]*:)(?:[^\s/]+|[^\s\d/][^\s@]*|\d+[^\s\d/@][^\s@]*)(@)`)

var passwordForOracle = newPattern("jdbc:oracle", `(jdbc:oracle:\w+:[^\s/@:]+/)(?:"[^"\s]+"|[^\s@]+)(@)`)

var patterns = []pattern{
	passwordInURL,
	passwordForOracle,
	newPattern("://", `(\w://)[\w-]{20,}(@)`),
	newPattern("authorization", `(?i)(authorization\\?["']?\s*(?:=>|[:=,])\s*\[?\\?["']?(?:bearer|basic|token|digest|negotiate) +)[\w.~+/=:-]+`),
	newPattern("authorization", `(?i)(authorization\\?["']?\s*(?:=>|[:=,])\s*\[?\\?["']?)[\w.~+/=:-]{12,}`),
	newPattern("bearer", `(?i)(\bbearer +)[\w.~+/=-]{16,}`),
	newPattern("cookie", `(?i)(\bcookie\\?["']?\s*(?:=>|:)\s*\[?\\?["']?)[\w.-]+=[^"'\n]+`),
	newPattern(secretWords, `(`+secretName+`\\?["']?\s*(?:=>|:=|[:=])\s*b?\\?")(?:[^"\\\n]|\\[^"\n])+(\\?")`),
	newPattern(secretWords, `(`+secretName+`["']?\s*(?:=>|:=|[:=])\s*b?')[^'\n]+(')`),
	newPattern(secretWords, `(`+secretName+`=|--[\w-]*`+secretName+` +)[^\s"'&;=\\\[-][^\s"'&;]*`),
	// After a colon it may be prose, as in "unexpected token: identifier", so it must look made up.
	newPattern(secretWords, `(`+secretName+`(?::\s*| += +))(?:[^\s"',;:()\[\]]{5,}\d|[^\s"',;:()\[\]]*\d[^\s"',;:()\[\]]{5})[^\s"',;]*`),
	newPattern("password", `(?i)(password(?:: *| += +))[^\s"',;\[]{4,}(\s*$|[,;}])`),
	newPattern("x-", `(?i)(\bx-[\w-]*(?:key|token|secret): +)[^\s"',;\[]+`),
	newPattern(secretWords, `(<[\w:-]*`+secretName+`>)[^<\[]+(</)`),
	newPattern("curl", `(\bcurl\b.* (?:-u|--user) +["']?[^\s:]+:)[^\s"'\[]+`),
	newPattern("sig= signature=", `(?i)([?&](?:sig|[\w-]*signature)=)[^\s"'&\[]+`),
	newPattern("hooks.slack.com", `(hooks\.slack\.com/\w+/)[\w/]+`),
	newPattern("eyj", `()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	newPattern("akia asia aiza", `()\b(?:A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35})`),
	newPattern("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glcbt- xox npm_ pypi- sk- k_live_ k_test_ sickbay_ bkua_ hf_",
		`()\b(?:(?:gh[pousr]|npm|hf|bkua|[sr]k_live|[sr]k_test|sickbay)_[A-Za-z0-9]{20,}|(?:github_pat_|glpat-|glcbt-|xox[a-z]-|pypi-AgE|sk-(?:ant|proj)-)[\w-]{20,}|sk-[A-Za-z0-9]{32,})`),
}

var privateKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)`)
})

// findForms returns the places in a text that have the form of a secret, whatever colours it has.
func findForms(text string) []span {
	plain := decode(text, readColour)
	var found []span
	if strings.Contains(plain.text, "PRIVATE KEY") {
		for _, match := range privateKey().FindAllStringIndex(plain.text, -1) {
			found = append(found, span{match[0], match[1]})
		}
	}
	offset := 0
	for line := range strings.Lines(plain.text) {
		suspects := clues().suspects(line)
		for i, p := range patterns {
			if suspects&(1<<i) != 0 {
				found = append(found, shift(p.find(line), offset)...)
			}
		}
		offset += len(line)
	}
	return plain.inSource(found)
}

// find returns the places of the pattern's secrets in a line.
func (p pattern) find(line string) []span {
	var found []span
	for _, match := range p.secret().FindAllStringSubmatchIndex(line, -1) {
		s := span{start: match[3], end: match[1]}
		if hasSecondGroup := len(match) > 4; hasSecondGroup {
			s.end = match[4]
		}
		found = append(found, s)
	}
	return found
}

// A patternSet has a bit for each of patterns, by its position.
type patternSet uint64

// A clueTable finds the clues of all patterns in one pass over a line.
type clueTable struct {
	patternsOf map[string]patternSet
	// byStart lists the clues by a hash of their first two bytes.
	byStart [1 << 10][]string
}

var clues = sync.OnceValue(func() *clueTable {
	table := &clueTable{patternsOf: map[string]patternSet{}}
	for i, p := range patterns {
		for _, clue := range p.clues {
			if start := startOf(clue); table.patternsOf[clue] == 0 {
				table.byStart[start] = append(table.byStart[start], clue)
			}
			table.patternsOf[clue] |= 1 << i
		}
	}
	return table
})

// startOf hashes a text's first two bytes by their low five bits, which are the same for a letter in either case.
func startOf(text string) int { return int(text[0]&31)<<5 | int(text[1]&31) }

// suspects returns the patterns that have a clue in a line.
func (t *clueTable) suspects(line string) patternSet {
	var set patternSet
	for rest := line; len(rest) >= 2; rest = rest[1:] {
		for _, clue := range t.byStart[startOf(rest)] {
			if len(rest) >= len(clue) && strings.EqualFold(rest[:len(clue)], clue) {
				set |= t.patternsOf[clue]
			}
		}
	}
	return set
}
