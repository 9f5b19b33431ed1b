package redact

import (
	"slices"
	"strings"
	"unicode"
)

// A collector gathers the secrets of an environment and a command line.
type collector struct {
	// variables holds the environment, for the $NAME in a script.
	variables map[string]string
	secrets   []string
}

// secretsOf returns the values in an environment and a command line that are to be stripped wherever they appear.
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
	return c.secrets
}

// isProse reports whether a value has several words, and neither starts with a flag nor assigns anything.
func isProse(value string) bool {
	first, _, hasMore := strings.Cut(strings.TrimSpace(value), " ")
	return hasMore && !strings.HasPrefix(first, "-") && !strings.Contains(value, "=")
}

// add adds a secret, unless it is so short and plain that stripping it would ruin ordinary text.
func (c *collector) add(secret string) {
	secret = strings.TrimSpace(secret)
	isLongEnough := len(secret) >= shortestValue
	isShortButDistinct := !isLongEnough && len(secret) >= shortestWord && looksMadeUp(secret)
	if isLongEnough || isShortButDistinct {
		c.secrets = append(c.secrets, secret)
	}
}

var (
	// pathOfFile matches a path with an extension, or one under /run.
	// A key in base64 may start with a slash too, but it has no dot.
	pathOfFile = compiled(`^(?:(?:~|\.{0,2})/(?:[\w.-]+/)*[\w-]*\.[a-z]\w{1,5}|/(?:var/)?run/[\w./-]+)$`)
	// anyPath matches all that starts like a path.
	anyPath = compiled(`^(?:(?:~|\.{0,2})/|[A-Za-z]:\\)`)
	// plainFolder matches a path with at least two levels, and none of the capitals and symbols of a password.
	plainFolder = compiled(`^(?:/[a-z0-9_.-]+){2,}/?$`)
	// userInURL matches a URL with a user and no password, or with a password that only says that the user is a token.
	userInURL = compiled(`https?://([^\s/:@]+)(?::|:x-oauth-basic)?@`)
	// mysqlAddress matches the way in which Go's driver for MySQL is given a password.
	mysqlAddress = compiled(`[\w.-]+:(\S+)@(?:tcp|unix)\(`)
	// variableReference matches $NAME or ${NAME}.
	variableReference = compiled(`^\$\{?([A-Z_][A-Z0-9_]*)\}?$`)
)

// addNamed adds the value of a variable, a flag or a property, if its name says that it is a secret.
// It adds the parts of that value too, since a test may print only one of them.
func (c *collector) addNamed(name, value string) {
	if !isSecretValue(name, value) {
		// An address, as in TOKEN_URL, is no secret as a whole, but it may have one in it.
		if IsSecretName(name) && strings.Contains(value, "://") {
			c.addTokens(value)
		}
		return
	}

	c.add(value)
	for line := range strings.Lines(value) { // A report may have indented the lines.
		c.add(line)
	}
	c.addTokens(value)
	c.add(passwordOf(value))
}

// switchValues are what a variable such as USE_TOKEN holds.
var switchValues = []string{"", "0", "1", "true", "false", "yes", "no", "on", "off", "enabled", "disabled"}

// isSecretValue reports whether a named value is a secret. The less the name says, the more the value must look like one.
func isSecretValue(name, value string) bool {
	switch secrecyOf(name) {
	case secret:
		isSwitch := slices.Contains(switchValues, strings.ToLower(value))
		return !isSwitch && !isPlaceOfSecret(name, value)
	case doubtful:
		return isToken(value) && !isAddressOrPath(value)
	default:
		return false
	}
}

func isAddressOrPath(value string) bool {
	return strings.Contains(value, "://") || anyPath().MatchString(value)
}

// isPlaceOfSecret reports whether the value of a secret's name is a path, and not a secret that starts like one.
func isPlaceOfSecret(name, value string) bool {
	isSavedWorkingDirectory := strings.HasSuffix(name, "PWD") && plainFolder().MatchString(value)
	if isSavedWorkingDirectory {
		return true
	}

	// Files are seldom kept at the root, so a value with only a leading slash is more likely a secret.
	isAtRoot := strings.LastIndex(value, "/") == 0
	if isAtRoot && looksMadeUp(value) {
		return false
	}
	if isPasswordName(name) && (isAtRoot || isToken(value)) {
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

// addByForm adds what has the form of a secret in a text, so that it is also found where a test prints it bare.
func (c *collector) addByForm(text string) {
	if strings.Contains(text, "@") {
		c.addFromAddresses(text)
	}

	for _, found := range findForms(text) {
		value := found.in(text)
		isReference := strings.HasPrefix(value, "$")
		if looksMadeUp(value) && !isReference && !anyPath().MatchString(value) {
			c.add(value)
		}
	}
}

// addFromAddresses adds the credentials in the URLs and the databases' addresses that a text has.
func (c *collector) addFromAddresses(text string) {
	for _, found := range passwordInURL.find(text) {
		password := found.in(text)
		c.add(password)

		// A password that is too short to look for by itself can still be told beside its user.
		if len(password) < shortestValue {
			userStart := strings.LastIndex(text[:found.start], "://") + len("://")
			c.add(text[userStart:found.end])
		}
	}

	for _, match := range userInURL().FindAllStringSubmatch(text, -1) {
		if user := match[1]; isToken(user) {
			c.add(user)
		}
	}
	for _, found := range passwordForOracle.find(text) {
		c.add(strings.Trim(found.in(text), `"`))
	}
	if strings.Contains(text, "@tcp(") || strings.Contains(text, "@unix(") {
		for _, match := range mysqlAddress().FindAllStringSubmatch(text, -1) {
			c.add(match[1])
		}
	}
}

// deepestScript is how many scripts and values may be nested, as in: sh -c 'mvn -DargLine="-Ddb.password=x"'.
const deepestScript = 5

// addWords adds the secrets in the words of a command, and in any script or list that one of those words is.
func (c *collector) addWords(words []string, levelsLeft int) {
	if levelsLeft == 0 {
		return
	}

	previous := ""
	for _, word := range words {
		if isValueOfSecretFlag(previous, word) {
			c.addNamed(previous, c.resolve(word))
		}

		password := c.resolve(passwordOfUser(previous, word))
		isUnsetVariable := variableReference().MatchString(password)
		if !isUnsetVariable {
			c.add(password)
		}

		if name, value, ok := cutAssignment(previous, word); ok {
			c.addNamed(name, c.resolve(value))
			c.addWords([]string{value}, levelsLeft-1)
		}

		inner := splitScript(word)
		isPlainWord := len(inner) == 1 && inner[0] == word
		if !isPlainWord {
			c.addWords(inner, levelsLeft-1)
		}
		previous = word
	}
}

// resolve returns what a script's $NAME stands for, and any other value as it is.
func (c *collector) resolve(value string) string {
	match := variableReference().FindStringSubmatch(value)
	if match == nil {
		return value
	}
	if resolved, isSet := c.variables[match[1]]; isSet {
		return resolved
	}
	return value
}
