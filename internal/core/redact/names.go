package redact

import (
	"slices"
	"strings"
	"unicode"
)

// A secrecy is what the name of a variable or a flag says of its value.
type secrecy int

const (
	// ordinary is for names that say nothing of a secret.
	ordinary secrecy = iota
	// doubtful is for names such as AUTH_HEADER and TOKEN_ISSUER, where only the value can tell.
	doubtful
	// secret is for names such as DB_PASSWORD.
	secret
)

var (
	// secretStems name a secret even inside a longer word, as in PGPASSWORD.
	secretStems = strings.Fields(`TOKEN SECRET PASSWORD PASSWD PASSPHRASE CREDENTIAL WEBHOOK
		APIKEY ACCESSKEY PRIVATEKEY MASTERKEY AUTHKEY SSHKEY DBPASS SSHPASS`)
	// secretParts name a secret as a word anywhere in a name. So does KEY, with the exceptions below.
	secretParts = strings.Fields("PASS PWD PSW PSWD PW PAT DSN CREDS")
	// secretEndings name a secret as the last word. Elsewhere they are a topic, as in AUTH_PROVIDER.
	secretEndings = strings.Fields("AUTH AUTHORIZATION JWT BEARER COOKIE SALT PEPPER HMAC")
	// lookalikes only look like the name of a secret.
	lookalikes = strings.Fields("TOKENIZ TOKENIS SECRETAR PASSWORDLESS OLDPWD")
	// After one of ordinaryKeys, KEY is a key to look something up by, or one that anyone may have.
	ordinaryKeys = strings.Fields("PUBLIC CACHE SORT FOREIGN PARTITION IDEMPOTENCY STEP ISSUE")
	// After one of doubtfulKeys, KEY may be either: a table has a primary key, and so has a storage account.
	doubtfulKeys = strings.Fields("PRIMARY ROUTING PROJECT CONFIG")
	// A name that ends in one of locations says where a secret is.
	locations = strings.Fields("FILE FILES FILENAME PATH DIR DIRECTORY SOCK SOCKET")
	// A name that ends in one of properties says something about a secret.
	properties = strings.Fields(`ID NAME USER USERNAME URL URI ENDPOINT HOST PORT DOMAIN REGION ISSUER AUDIENCE SCOPE SCOPES
		TYPE MODE METHOD FORMAT ALGORITHM PROVIDER BACKEND STORE SOURCE HELPER POLICY HEADER FIELD PREFIX VERSION ENABLED REQUIRED
		LENGTH SIZE COUNT LIMIT RATE TTL TIMEOUT EXPIRY EXPIRES EXPIRATION LIFETIME SECONDS MS TOKENS`)
)

// IsSecretName reports whether an environment variable's name says that it may hold a secret.
func IsSecretName(name string) bool {
	return secrecyOf(name) != ordinary
}

// secrecyOf judges the name of a variable or a flag by its most secret word.
// Its last word can lower that, by showing that the value only says where a secret is, or something about it.
func secrecyOf(name string) secrecy {
	words := wordsOf(name)
	isWorkingDirectory := name == "PWD"
	if len(words) == 0 || isWorkingDirectory {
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

	// Whoever has a webhook's address can post to it, so that address is a secret itself.
	isWebhookAddress := slices.Contains(words, "WEBHOOK") && (last == "URL" || last == "URI")
	if slices.Contains(properties, last) && !isWebhookAddress {
		return min(most, doubtful)
	}
	return most
}

// secrecyOfWord judges the word at a position in a name.
func secrecyOfWord(words []string, position int) secrecy {
	word := words[position]
	if word == "KEY" {
		return secrecyOfKey(words, position)
	}

	isInWord := func(stem string) bool { return strings.Contains(word, stem) }
	isLast := position == len(words)-1
	switch {
	case slices.ContainsFunc(lookalikes, isInWord):
		return ordinary
	case slices.ContainsFunc(secretStems, isInWord), slices.Contains(secretParts, word), abbreviatesPassword(word):
		return secret
	case slices.Contains(secretEndings, word) && isLast:
		return secret
	case slices.Contains(secretEndings, word):
		return doubtful
	case word == "KEYS", strings.HasSuffix(word, "KEY"), strings.HasSuffix(word, "PASS"):
		return doubtful // The word may as well be MONKEY or BYPASS.
	default:
		return ordinary
	}
}

// secrecyOfKey judges the word KEY at a position in a name, by the word before it.
func secrecyOfKey(words []string, position int) secrecy {
	previous := ""
	if position > 0 {
		previous = words[position-1]
	}

	switch {
	case slices.Contains(ordinaryKeys, previous):
		return ordinary
	case len(words) == 1 || slices.Contains(doubtfulKeys, previous):
		return doubtful
	default:
		return secret
	}
}

// abbreviatesPassword reports whether a word ends in a short form of "password", as DBPWD does.
func abbreviatesPassword(word string) bool {
	return strings.HasSuffix(word, "PWD") || strings.HasSuffix(word, "PSW")
}

// isPasswordName reports whether a secret's name is that of a password, which may have any characters.
func isPasswordName(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return strings.Contains(word, "PASS") || abbreviatesPassword(word) || word == "PW"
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
