package redact_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/redact"
)

// In each case, the secret is between « and ». Those of known forms are put together, so that no scanner takes them for real.
func TestText(t *testing.T) {
	long := strings.Repeat("a1B2", 9)
	for _, text := range []string{
		"connect postgres://shop:«p@ss:w0rd»@db:5432/shop failed",
		"redis://:«hunter2»@cache",
		"git clone https://«" + long + "»@example.com/shop",
		"Authorization: Bearer «abc.def-123»\nAccept: */*",
		`{"authorization": "Basic «dXNlcjpwYXNz»", "page": 2}`,
		"map[Authorization:[Bearer «abcdef123»]]",
		"sent bearer «" + long + "» twice",
		"Cookie: «session=abc; theme=dark»\nnext",
		`{"password": "«correct horse»", "user": "ada"}`,
		`{\"client_secret\":\"«s3cr3t»\"}`,
		`{'api_key': '«abc»'} and :password => "«abc»"`,
		"GET /cart?access_token=«abc123»&page=2",
		"DB_PASSWORD=«hunter2» AWS_SECRET_ACCESS_KEY=«a/b+c» make test",
		"Server=db;Pwd=«hunter2»;Database=shop",
		"mysql --password «hunter2» --host db",
		"password: «swordfish»",
		"DB_PASS=«abc» {'STRIPE_KEY': '«abc»'} <password>«abc»</password>",
		"curl -sf -u admin:«pw» postgres://u:«a/b»@db",
		"X-Auth-Token: «letters»",
		"X-Api-Key: «k9f8e7d6c»",
		"https://store.example.com/a?X-Amz-Signature=«f00»&x=1",
		"https://hooks.slack.com/services/«T0/B0/abc» gave 404",
		"bad jwt «eyJ" + long + "." + long + "." + long + "».",
		"«gh" + "p_" + long + "» «AK" + "IAABCDEFGHIJKLMNOP» «xo" + "xb-" + long + "» «sickbay_" + long + "»",
		"key:\n«-----BEGIN RSA PRIVATE" + " KEY-----\nabc\n-----END RSA PRIVATE KEY-----»\nafter",

		"SyntaxError: Unexpected token: identifier",
		"assert token == 'expected'",
		"at Tokenizer.next (src/token.js:120:13)",
		"token_test.go:42: got key=3, want 4",
		"KeyError: 'password'",
		"invalid password: too short for this site",
		"GET http://localhost:3000/users/ada@example.com",
		"PWD=/home/ada",
	} {
		var want strings.Builder
		for i, piece := range strings.FieldsFunc("\x00"+text+"\x00", func(c rune) bool { return c == '«' || c == '»' }) {
			want.WriteString([]string{strings.Trim(piece, "\x00"), redact.Mark}[i%2])
		}
		got := redact.Text(strings.NewReplacer("«", "", "»", "").Replace(text))
		if got != want.String() || redact.Text(got) != got {
			t.Errorf("got %q and then %q, want %q", got, redact.Text(got), want.String())
		}
	}
}

func TestWith(t *testing.T) {
	strip := redact.With([]string{"DEPLOY_TOKEN=opaque-value", "A_SECRET=opaque-value-longer", "SSH_KEY=first line\nsecond line", "USE_TOKEN=true", "HOME=/home/ada", "DATABASE_URL=mysql://u:in-a-url@db"})
	got := strip("opaque-value-longer, opaque-value, second line in-a-url, true, /home/ada")
	if want := "[redacted], [redacted], [redacted] [redacted], true, /home/ada"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
