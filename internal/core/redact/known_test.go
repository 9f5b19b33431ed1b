package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"sickbay/internal/core/redact"
)

func TestWhichVariablesAreSecrets(t *testing.T) {
	for _, variable := range []string{
		"STRIPE_KEY_LIVE=swordfish", "DB_PASS_PROD=swordfish", "PGPASSWORD=swordfish", "SECRET_KEY_BASE=swordfish", "API_KEY2=swordfish",
		"npm_config__authToken=swordfish", "apiKey=swordfish", "MYSQL_PWD=swordfish", "BASIC_AUTH=swordfish", "GH_PAT_CI=swordfish",
		"SLACK_WEBHOOK_URL=https://chat.example.com/in/abc", "VAULT_SECRET_ID=0b1c2d3e-aaaa-bbbb", "AUTH_HEADER=Zx81kQp0Lm",
		"AWS_SECRET_ACCESS_KEY=/k3J/abcDEF", "COSMOS_PRIMARY_KEY=Zx81kQp0Lm",
	} {
		_, value, _ := strings.Cut(variable, "=")
		if got := redact.With([]string{variable})("saw " + value); got != "saw "+redact.Mark {
			t.Errorf("%s: got %q", variable, got)
		}
	}
	for _, variable := range []string{
		"SSH_AUTH_SOCK=/tmp/ssh-Xa81kQp0Lm/agent.7", "KEYBOARD=dvorak", "PWD=/home/ada", "OLDPWD=/home/ada", "TLS_KEY_FILE=certs/server.pem",
		"TOKENIZERS_PARALLELISM=parallel", "GOPRIVATE=example.com/shop", "GOOGLE_APPLICATION_CREDENTIALS=/home/ada/key.json",
		"AUTH_PROVIDER=google", "TOKEN_URL=https://id.example.com/oauth2", "MAX_TOKENS=100000", "TOKEN_TTL=3600000", "CACHE_KEY=linux-1a2b3c4d5e",
		"GIT_CONFIG_KEY_0=safe.directory", "GIT_AUTHOR_NAME=Ada Lovelace", "GIT_ASKPASS=/usr/bin/ask", "MONKEY=gibbon", "PASSWORD_STORE_DIR=passwords",
	} {
		_, value, _ := strings.Cut(variable, "=")
		if got := redact.With([]string{variable})("saw " + value); got != "saw "+value {
			t.Errorf("%s: got %q", variable, got)
		}
	}
}

func TestSecretsWithinValuesAndCommands(t *testing.T) {
	const text, want = "pytest refused swordfish in tests/unit", "pytest refused [redacted] in tests/unit"
	for _, variable := range []string{
		"SICKBAY_DB=postgres://app:swordfish@db/shop", "DB_DSN=postgres://app:swordfish@db/shop", "DB=app:swordfish@tcp(db)/shop",
		"DB=jdbc:postgresql://db/shop?password=swordfish&ssl=true", "DB=Data Source=db;Password=swordfish;", "DB=host=db password=swordfish",
		"PYTEST_ADDOPTS=-q --token swordfish", "MAVEN_OPTS=-Xmx1g -Ddb.password=swordfish", "DB=redis://:sword%66ish@cache",
	} {
		if got := redact.With([]string{variable, "CI_COMMIT_MESSAGE=Say why --token refused"})(text); got != want {
			t.Errorf("%s: got %q", variable, got)
		}
	}
	for _, command := range [][]string{
		{"env", "API_TOKEN=swordfish", "pytest", "tests/unit"},
		{"pytest", "--password=swordfish", "tests/unit"},
		{"pytest", "--token", "swordfish", "--no-auth", "tests/unit"},
		{"jest", "--apiKey", "swordfish", "--passWithNoTests", "tests/unit"},
		{"go", "test", "-args", "-db.pass", "swordfish", "--token-file", "tests/unit"},
		{"mvn", "-Ddb.password=swordfish"},
		{"mvn", "-DargLine=-Xmx1g -Dpass=swordfish"},
		{"docker", "run", "--env=API_TOKEN=swordfish"},
		{"pytest", "--db-url=postgres://app:swordfish@db/shop"},
		{"sh", "-c", "API_TOKEN=swordfish pytest tests/unit"},
		{"sh", "-c", `API_TOKEN="$PLAIN" pytest tests/unit`},
		{"bash", "-ec", `make;pytest --token 'swordfish'&&echo "it's done"`},
		{"sh", "-c", `sh -c "pytest --password=\"swordfish\""`},
	} {
		if got := redact.With([]string{"PLAIN=swordfish"}, command...)(text); got != want {
			t.Errorf("%q: got %q", command, got)
		}
	}
}

// In each case, what is to go is between « and ».
func TestSecretsAsTestsPrintThem(t *testing.T) {
	strip := redact.With([]string{
		`A_PASSWORD=p@ss w/é"<&'\😀`, "A_TOKEN=Zx81kQp0LmN4vB7cR2tY6uI9oP3aS5dF", "POSTGRES_PASSWORD=postgres", "B_PASSWORD=password",
		"C_PASSWORD=redacted", "D_PASSWORD=pw1@", "E_PASSWORD=test",
		"BROKER=amqp://guest:pw@queue", `CREDENTIALS={"id": "shop", "value": "Hj5Kl8Mn2Bv6"}`,
	})
	for _, text := range []string{
		`GET /«p%40ss%20w/%C3%A9%22%3C%26%27%5C%F0%9F%98%80»/x`,
		`?a=«p%40ss+w%2f%c3%a9%22%3c%26'%5c%f0%9f%98%80»&b`,
		`["«p@ss w\/\u00e9\"<&'\\\ud83d\ude00»"]`,
		`'«p@ss w/é"<&\'\\😀»' b'«p@ss w/\xc3\xa9"<&\'\\\xf0\x9f\x98\x80»' '«p@ss w/\xe9"<&\'\\\U0001f600»'`,
		`<a>«p@ss w/&#233;&quot;&lt;&amp;&apos;\&#x1F600;»</a>`,
		`'«p@ss w/é"<&'"'"'\😀»'`,
		"Received: \x1b[31m«Zx81k\x1b[7mQp0LmN4vB7cR2tY6uI9oP3\x1b[27maS5dF»\x1b[39m",
		"\"secret\": \x1b[32m\"«unknown»\"\x1b[39m",
		"assert '«Zx81kQp0LmN4»...«6uI9oP3aS5dF»' == 'x', Error: «Zx81kQ»..., expected '«Zx81kQp0L»…'",
		"Skipping 10 identical leading characters\n- «N4vB7cR2tY6uI9oP3aS5dF»",
		"sent «" + base64.StdEncoding.EncodeToString([]byte("guest:pw")) + "» and «Hj5Kl8Mn2Bv6»",
		"«postgres»://app:«unknown»@db and «password»=«unknown» and pwd_«postgres»_x and token=«postgres-and-more»",
		"#x1B[33m«post#x1B[0mgr\ufffd[1mes»#x1B[39;49;00m",
		"test of «pw1@» and «pw1%40», but not apw1@ or pw1@b",
		"posting... a passage, Zx81kQ and «redacted»",
	} {
		var want strings.Builder
		for i, piece := range strings.Split(strings.ReplaceAll(text, "»", "«"), "«") {
			want.WriteString([]string{piece, redact.Mark}[i%2])
		}
		if got := strip(strings.NewReplacer("«", "", "»", "").Replace(text)); got != want.String() {
			t.Errorf("got %q, want %q", got, want.String())
		}
	}
}

func TestInNames(t *testing.T) {
	strip := redact.InNames([]string{"POSTGRES_PASSWORD=postgres", "A_SECRET=test-secret", "A_TOKEN=Zx81kQp0"}, "--password", "p@ss word")
	for name, want := range map[string]string{
		"test_postgres[test-secret]": "test_postgres[test-secret]",
		"rejects token=expired":      "rejects token=expired",
		"test_login[Zx81kQp0]":       "test_login[[redacted]]",
		"TestLogin/p@ss_word":        "TestLogin/[redacted]",
	} {
		if got := strip(name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func asciiJSON(value string) string {
	var text strings.Builder
	for _, unit := range utf16.Encode([]rune(value)) {
		if unit < 0x80 && unit != '"' && unit != '\\' {
			text.WriteRune(rune(unit))
		} else {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String()
}

func goJSON(value string) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var encoders = []func(string) string{
	func(value string) string { return value },
	url.QueryEscape, url.PathEscape, html.EscapeString, strconv.Quote, strconv.QuoteToASCII, goJSON, asciiJSON,
}

func TestNoEncodingOfASecretIsLeft(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	characters := []rune(`abnu019 /+%&;#\"'<=é😀`)
	for range 3000 {
		middle := make([]rune, 6+random.IntN(12))
		for i := range middle {
			middle[i] = pick(random, characters)
		}
		value := "Qz" + string(middle) + "Wk"
		strip := redact.With([]string{"A_TOKEN=" + value})
		text := "saw " + pick(random, encoders)(pick(random, encoders)(value)) + " here"
		if got := strip(text); strings.Contains(got, "Qz") || strings.Contains(got, "Wk") || !strings.HasSuffix(got, " here") {
			t.Errorf("%q in %q: got %q", value, text, got)
		}
		basic := base64.StdEncoding.EncodeToString([]byte("user"[:random.IntN(4)] + ":" + value))
		if got := strip("saw " + basic); !strings.Contains(got, redact.Mark) || len(got) > len("saw "+redact.Mark)+4 {
			t.Errorf("%q in %q: got %q", value, basic, got)
		}
	}
}

// Signatures are of redacted text, so the job and the server agree only if a second redaction changes nothing.
func TestRedactingAgainChangesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it redacts thousands of random texts")
	}
	random := rand.New(rand.NewPCG(2, 2))
	values := []string{"postgres", "password", "redacted", "ted]abc", "ab12", "Zx81kQp0LmN4vB7cR2tY", "a b/c&d", `x"y\z'w`}
	pieces := append(strings.Fields(`password token Authorization Bearer Cookie curl -u --token x-api-key <secret> </ :// @ = : => " ' \ \" , ; & ?sig=
		%20 %5B + &amp; ... … [ ] [redacted] abc123 abcdefghij0123456789 Zx81kQ ghp_ eyJabcdefgh. é`),
		" ", " ", "\n", "\x1b[31m", "\x1b", "\xff", "-----BEGIN PRIVATE"+" KEY-----", "-----END KEY-----")
	var env []string
	for _, value := range values {
		env = append(env, "A_TOKEN="+value)
	}
	with, inNames := redact.With(env), redact.InNames(env)
	for range 10000 {
		var text strings.Builder
		text.WriteString("start ")
		for range 1 + random.IntN(14) {
			if random.IntN(8) == 0 {
				text.WriteString(pick(random, encoders)(pick(random, values)))
			} else {
				text.WriteString(pick(random, pieces))
			}
		}
		once, formsOnly, name := with(text.String()), redact.Text(text.String()), inNames(text.String())
		isStable := with(once) == once && redact.Text(once) == once && redact.Text(formsOnly) == formsOnly && inNames(name) == name
		if !isStable || !strings.HasPrefix(once, "start ") {
			t.Errorf("%q gave %q, %q and %q", text.String(), once, formsOnly, name)
		}
	}
}

// The cost is linear if each kind of text has the same MB/s at both sizes.
func BenchmarkWith(b *testing.B) {
	const token = "Zx81kQp0LmN4vB7cR2tY6uI9oP3aS5dF"
	strip := redact.With([]string{"A_TOKEN=" + token, "DB=postgres://app:swordfish@db", "B_TOKEN=aaaaaaaaaaaaaaaaaaaa1"})
	for _, kind := range []struct{ name, text string }{
		{"trace", "Error: expected 3 to equal 4\n    at Cart.total (/home/ada/shop/src/cart.js:120:13)\n    at async run (node:internal/main:12:5)\n"},
		{"coloured", "\x1b[2mexpect(\x1b[22m\x1b[31mreceived\x1b[39m).toBe(\"a\\nb\")\n+ 100%\n    at Cart.total (/home/ada/shop/src/cart.js:120:13)\n"},
		{"clues", "KeyError: 'sku'\n    at Cart.total (/home/ada/shop/src/cart.js:120:13)\n    at async run (node:internal/main:12:5)\n"},
		{"secrets", "curl a://b:c token=" + token + " "},
		{"escapes", `\\%25&amp;`},
		{"repeats", "a"},
		{"base64", base64.RawStdEncoding.EncodeToString([]byte(token + "x"))},
	} {
		for _, size := range []int{1 << 12, 1 << 18} {
			text := strings.Repeat(kind.text, size/len(kind.text))
			b.Run(fmt.Sprint(kind.name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					strip(text)
				}
			})
		}
	}
}

func TestCommand(t *testing.T) {
	given := []string{"env", "API_KEY_LIVE=a b", "TOKEN_CHECK=true", "sh", "-c", "TOKEN=abc make", "--password", "pw", "--key-file", "a.pem"}
	want := "env|API_KEY_LIVE=[redacted]|TOKEN_CHECK=true|sh|-c|TOKEN=[redacted] make|--password|[redacted]|--key-file|a.pem"
	if got := strings.Join(redact.Command(given, redact.Text), "|"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
