package redact

import (
	"slices"
	"strings"
	"unicode"
)

// A secrecy is what the name of a variable or a flag says of its value.
type secrecy int

const (
	ordinary secrecy = iota
	// doubtful is for names such as AUTH_HEADER and TOKEN_ISSUER, where only the value can tell.
	doubtful
	secret
)

var (
	// These name a secret even inside a longer word, as in PGPASSWORD.
	secretStems = strings.Fields(`TOKEN SECRET PASSWORD PASSWD PASSPHRASE CREDENTIAL WEBHOOK
		APIKEY ACCESSKEY PRIVATEKEY MASTERKEY AUTHKEY SSHKEY DBPASS SSHPASS`)
	// These name one as a word anywhere in a name.
	secretParts = strings.Fields("KEY PASS PWD PSW PSWD PW PAT DSN CREDS")
	// These name one as the last word. Elsewhere they are a topic, as in AUTH_PROVIDER.
	secretEndings = strings.Fields("AUTH AUTHORIZATION JWT BEARER COOKIE SALT PEPPER HMAC")
	// These only look like the name of a secret.
	lookalikes = strings.Fields("TOKENIZ TOKENIS SECRETAR PASSWORDLESS OLDPWD")
	// After one of these, KEY is a key to look something up by, or one that anyone may have.
	ordinaryKeys = strings.Fields("PUBLIC CACHE SORT FOREIGN PARTITION IDEMPOTENCY STEP ISSUE")
	// After one of these it may be either: a table has a primary key, and so has a storage account.
	doubtfulKeys = strings.Fields("PRIMARY ROUTING PROJECT CONFIG")
	// A name that ends in one of these says where a secret is.
	locations = strings.Fields("FILE FILES FILENAME PATH DIR DIRECTORY SOCK SOCKET")
	// A name that ends in one of these says something about a secret.
	properties = strings.Fields(`ID NAME USER USERNAME URL URI ENDPOINT HOST PORT DOMAIN REGION ISSUER AUDIENCE SCOPE SCOPES
		TYPE MODE METHOD FORMAT ALGORITHM PROVIDER BACKEND STORE SOURCE HELPER POLICY HEADER FIELD PREFIX VERSION ENABLED REQUIRED
		LENGTH SIZE COUNT LIMIT RATE TTL TIMEOUT EXPIRY EXPIRES EXPIRATION LIFETIME SECONDS MS TOKENS`)
)

// IsSecretName reports whether an environment variable's name says that it may hold a secret.
func IsSecretName(name string) bool { return secrecyOf(name) != ordinary }

func secrecyOf(name string) secrecy {
	words := wordsOf(name)
	if len(words) == 0 || name == "PWD" {
		return ordinary
	}
	last := words[len(words)-1]
	if slices.Contains(locations, last) {
		return ordinary
	}
	most := ordinary
	for i := range words {
		most = max(most, secrecyOfWord(words, i))
	}
	// Whoever has a webhook's address can post to it.
	isWebhookAddress := slices.Contains(words, "WEBHOOK") && (last == "URL" || last == "URI")
	if slices.Contains(properties, last) && !isWebhookAddress {
		return min(most, doubtful)
	}
	return most
}

func secrecyOfWord(words []string, i int) secrecy {
	word := words[i]
	isInWord := func(stem string) bool { return strings.Contains(word, stem) }
	switch {
	case slices.ContainsFunc(lookalikes, isInWord):
		return ordinary
	case word == "KEY" && i > 0 && slices.Contains(ordinaryKeys, words[i-1]):
		return ordinary
	case word == "KEY" && (len(words) == 1 || i > 0 && slices.Contains(doubtfulKeys, words[i-1])):
		return doubtful
	case slices.ContainsFunc(secretStems, isInWord), slices.Contains(secretParts, word):
		return secret
	case strings.HasSuffix(word, "PWD"), strings.HasSuffix(word, "PSW"):
		return secret
	case slices.Contains(secretEndings, word) && i == len(words)-1:
		return secret
	case slices.Contains(secretEndings, word), word == "KEYS", strings.HasSuffix(word, "KEY"), strings.HasSuffix(word, "PASS"):
		return doubtful
	}
	return ordinary
}

// isPasswordName reports whether a secret's name is that of a password, which may have any characters.
func isPasswordName(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return strings.Contains(word, "PASS") || strings.HasSuffix(word, "PWD") || strings.HasSuffix(word, "PSW") || word == "PW"
	})
}

// wordsOf splits a name such as DB_PASS2, db.password or apiKey into words in upper case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, c := range name {
		if unicode.IsLower(previous) && unicode.IsUpper(c) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToUpper(c))
		previous = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
}

// looksMadeUp reports whether a value is unlike the words that people write in code and in messages.
func looksMadeUp(value string) bool {
	isSymbol := func(c rune) bool { return strings.ContainsRune("!#$%&*+=?@^~", c) }
	return strings.ContainsFunc(value, isSymbol) || isToken(value) ||
		strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsFunc(value, unicode.IsDigit)
}

// isToken reports whether a text has a run of letters and digits that is no word, number or name in camel case.
func isToken(text string) bool {
	const shortestRun, longestWord = 8, 19
	for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isAlphanumeric(c) }) {
		var digits, upper, lower int
		for _, c := range run {
			switch {
			case unicode.IsDigit(c):
				digits++
			case unicode.IsUpper(c):
				upper++
			default:
				lower++
			}
		}
		mixesDigits := digits > 0 && upper+lower > 0
		mixesCases := lower > 0 && upper*4 > len(run)
		if len(run) > longestWord || len(run) >= shortestRun && (mixesDigits || mixesCases) {
			return true
		}
	}
	return false
}

func isAlphanumeric(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
