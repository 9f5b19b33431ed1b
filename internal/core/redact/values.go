package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A collector gathers the secrets of an environment and a command line.
type collector struct {
	variables map[string]string
	values    []string
}

// secretsOf returns the values to strip.
func secretsOf(env, command []string) []string {
	c := collector{variables: map[string]string{}}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		c.variables[name] = value
		c.addNamed(name, value)
		c.addByForm(value)
		// Options, as in PYTEST_ADDOPTS, and connection strings hold named values of their own.
		// Prose, such as a commit's message, only speaks of them.
		if !isProse(value) {
			c.addWords(splitScript(value), deepestScript)
		}
	}
	c.addWords(command, deepestScript)
	c.addByForm(strings.Join(command, " "))
	return c.values
}

func isProse(value string) bool {
	first, _, hasMore := strings.Cut(strings.TrimSpace(value), " ")
	return hasMore && !strings.HasPrefix(first, "-") && !strings.Contains(value, "=")
}

func (c *collector) add(value string) {
	value = strings.TrimSpace(value)
	if len(value) >= shortestValue || len(value) >= shortestWord && looksMadeUp(value) {
		c.values = append(c.values, value)
	}
}

func compiled(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// A key in base64 may start with a slash too, but it has no dot.
	pathOfFile = compiled(`^(?:(?:~|\.{0,2})/(?:[\w.-]+/)*[\w-]*\.[a-z]\w{1,5}|/(?:var/)?run/[\w./-]+)$`)
	anyPath    = compiled(`^(?:(?:~|\.{0,2})/|[A-Za-z]:\\)`)
	// plainFolder has at least two levels, and none of the capitals and symbols of a password.
	plainFolder = compiled(`^(?:/[a-z0-9_.-]+){2,}/?$`)
	// userInURL has no password, or one that only says that the user is a token.
	userInURL = compiled(`https?://([^\s/:@]+)(?::|:x-oauth-basic)?@`)
	// mysqlAddress is how Go's driver for MySQL is given a password.
	mysqlAddress = compiled(`[\w.-]+:(\S+)@(?:tcp|unix)\(`)
)

// addNamed adds the value of a variable, a flag or a property, if its name says that it is a secret.
func (c *collector) addNamed(name, value string) {
	if isSecretValue(name, value) {
		c.add(value)
		for line := range strings.Lines(value) { // A report may have indented them.
			c.add(line)
		}
		c.addTokens(value)
		c.add(passwordOf(value))
	} else if IsSecretName(name) && strings.Contains(value, "://") {
		c.addTokens(value)
	}
}

// settings are what a variable such as USE_TOKEN holds.
var settings = []string{"", "0", "1", "true", "false", "yes", "no", "on", "off", "enabled", "disabled"}

func isSecretValue(name, value string) bool {
	switch secrecyOf(name) {
	case secret:
		return !slices.Contains(settings, strings.ToLower(value)) && !isPlaceOfSecret(name, value)
	case doubtful:
		return isToken(value) && !strings.Contains(value, "://") && !anyPath().MatchString(value)
	default:
		return false
	}
}

// isPlaceOfSecret reports whether the value of a secret's name is a path, and not a secret that starts like one.
func isPlaceOfSecret(name, value string) bool {
	isAtRoot := strings.LastIndex(value, "/") == 0
	switch {
	case strings.HasSuffix(name, "PWD") && plainFolder().MatchString(value): // A script has saved its working directory.
		return true
	case isPasswordName(name) && (isAtRoot || isToken(value)), isAtRoot && looksMadeUp(value):
		return false
	}
	return pathOfFile().MatchString(value)
}

// addTokens adds the tokens within a value such as "Bearer TOKEN", a list, a webhook's address or a document in JSON.
func (c *collector) addTokens(value string) {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"',:;/?&@=\`, r) }
	for word := range strings.FieldsFuncSeq(value, isSeparator) {
		if isToken(word) {
			c.add(word)
		}
	}
}

// addByForm adds what has the form of a secret, so that it is also found where a test prints it bare.
func (c *collector) addByForm(text string) {
	for _, s := range passwordInURL.find(text) {
		c.add(text[s.start:s.end])
		if isTooShort := s.end-s.start < shortestValue; isTooShort { // It can still be told beside its user.
			user := strings.LastIndex(text[:s.start], "://") + len("://")
			c.add(text[user:s.end])
		}
	}
	if strings.Contains(text, "@") {
		for _, match := range userInURL().FindAllStringSubmatch(text, -1) {
			if isToken(match[1]) {
				c.add(match[1])
			}
		}
		for _, s := range passwordForOracle.find(text) {
			c.add(strings.Trim(text[s.start:s.end], `"`))
		}
	}
	if strings.Contains(text, "@tcp(") || strings.Contains(text, "@unix(") {
		for _, match := range mysqlAddress().FindAllStringSubmatch(text, -1) {
			c.add(match[1])
		}
	}
	for _, s := range findForms(text) {
		if value := text[s.start:s.end]; looksMadeUp(value) && !strings.HasPrefix(value, "$") && !anyPath().MatchString(value) {
			c.add(value)
		}
	}
}

// deepestScript is how many scripts and values may be nested, as in: sh -c 'mvn -DargLine="-Ddb.password=x"'.
const deepestScript = 5

var (
	assignment = compiled(`(?s)^(?:-[DP]|-{0,2})([\w.-]+)=(.*)$`)
	scriptFlag = compiled(`^-[a-z]*c$`)
	reference  = compiled(`^\$\{?([A-Z_][A-Z0-9_]*)\}?$`)
)

// addWords adds the secrets in the words of a command, and in any script or list that one of them is.
func (c *collector) addWords(words []string, depth int) {
	if depth == 0 {
		return
	}
	previous := ""
	for _, word := range words {
		if takesSecret(previous) && isValueOf(previous, word) {
			c.addNamed(previous, c.resolve(word))
		}
		if password := c.resolve(passwordOfUser(previous, word)); !reference().MatchString(password) {
			c.add(password)
		}
		if strings.Contains(word, "=") && !scriptFlag().MatchString(previous) {
			if match := assignment().FindStringSubmatch(word); match != nil {
				c.addNamed(match[1], c.resolve(match[2]))
				c.addWords([]string{match[2]}, depth-1)
			}
		}
		if inner := splitScript(word); len(inner) != 1 || inner[0] != word {
			c.addWords(inner, depth-1)
		}
		previous = word
	}
}

// resolve returns what a script's $NAME stands for, and any other value as it is.
func (c *collector) resolve(value string) string {
	if match := reference().FindStringSubmatch(value); match != nil {
		if resolved, isSet := c.variables[match[1]]; isSet {
			return resolved
		}
	}
	return value
}

// switches start the flags that take no value, such as --no-auth and --pass-with-no-tests.
var switches = strings.Fields("NO USE WITH WITHOUT SKIP ASK SHOW ENABLE DISABLE REQUIRE")

// takesSecret reports whether a word is a flag whose value, in the next word, may be a secret.
func takesSecret(word string) bool {
	if !strings.HasPrefix(word, "-") || strings.Contains(word, "=") || secrecyOf(word) == ordinary {
		return false
	}
	return !slices.ContainsFunc(wordsOf(word), func(part string) bool { return slices.Contains(switches, part) })
}

// splitScript returns the words of a shell's script, without their quotes. It splits a URL's query and a connection string too.
// A shell's parser would refuse those, and a text with an open quote, and here every text has to give its words.
func splitScript(script string) []string {
	var words []string
	var word strings.Builder
	var quote rune
	escaped := false
	for _, c := range script {
		switch {
		case escaped:
			if quote == '"' && !strings.ContainsRune("\"\\$`", c) {
				word.WriteByte('\\')
			}
			word.WriteRune(c)
			escaped = false
		case c == '\\' && quote != '\'':
			escaped = true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			quote = c
		case unicode.IsSpace(c) || strings.ContainsRune(";&|()", c) || c == '?' && strings.Contains(word.String(), "://"):
			words = append(words, word.String())
			word.Reset()
		default:
			word.WriteRune(c)
		}
	}
	words = append(words, word.String())
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
