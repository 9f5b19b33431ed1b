package redact_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/redact"
)

// Each source is a variable, or a command if it has a space.
func stripperOf(source string) func(string) string {
	if strings.Contains(source, " ") {
		return redact.With(nil, strings.Fields(source)...)
	}
	return redact.With([]string{source})
}

func TestLessCommonSourcesOfSecrets(t *testing.T) {
	for source, secret := range map[string]string{
		"DB_PSW=swordfish":                                "swordfish",
		"ADMINPWD=swordfish":                              "swordfish",
		"BASIC_AUTH=app:sword-fish":                       "sword-fish",
		"DB_PASSWORD=/Sword.x9":                           "/Sword.x9",
		"REPO=https://Zx81kQp0Lm@git.example/x":           "Zx81kQp0Lm",
		"JDBC_URL=jdbc:oracle:thin:app/swordfish@db:1521": "swordfish",
		"tool -u app:swordfish":                           "swordfish",
		"tool -uapp:swordfish":                            "swordfish",
		"tool --user app:swordfish":                       "swordfish",
		"tool --user=app:swordfish":                       "swordfish",
		"tool --password -xK81kQp":                        "-xK81kQp",
	} {
		if got := stripperOf(source)("saw " + secret); got != "saw "+redact.Mark {
			t.Errorf("%s: got %q", source, got)
		}
	}
	for source, ordinary := range map[string]string{
		"ORIGPWD=/home/ada":                     "/home/ada",
		"DB_PASSWORD=/run/secrets/db":           "/run/secrets/db",
		"APP_CREDENTIALS=/key.json":             "/key.json",
		"REPO=https://deployer@git.example/x":   "deployer",
		"JDBC_URL=jdbc:oracle:thin:@db/shopdev": "shopdev",
		"docker run -u postgres:postgres":       "postgres",
		"docker run --user nobody:nogroup":      "nogroup",
		"tool -u http://localhost:8080":         "//localhost:8080",
		"tool --user-agent app:browser":         "browser",
		"tool --password --maxfail=1":           "--maxfail=1",
		"tool --token -verbose":                 "-verbose",
	} {
		if got := stripperOf(source)("saw " + ordinary); got != "saw "+ordinary {
			t.Errorf("%s: got %q", source, got)
		}
	}
}
