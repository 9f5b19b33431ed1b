package experiment

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sickbay/internal/core/lazy"
	"sickbay/internal/core/redact"
	"sickbay/internal/job/checkout"

	"al.essio.dev/pkg/shellescape"
)

// secrets strips the secrets of a lab's environment and command from text. Text is stripped as it leaves a trial,
// so all that is made from it is clean: notes, proofs, logs and messages.
type secrets struct {
	// inText is for what tests and runners print, and inName for the names of tests.
	inText, inName func(string) string
}

func secretsOf(env, command []string) secrets {
	return secrets{inText: redact.With(env, command...), inName: redact.InNames(env, command...)}
}

// dotenvLine matches an assignment in a .env file. Its groups are the name, and the value in each way of quoting it.
var dotenvLine = lazy.Regexp(`(?m)^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))`)

// settingsInFiles returns the assignments of a project's .env files. On a developer's machine, its secrets are mostly there.
func settingsInFiles(repo checkout.Repo) []string {
	var assignments []string
	for _, folder := range repo.Upward() {
		for _, name := range []string{".env", ".env.local", ".env.test", ".env.test.local"} {
			// A secret manager may have put a pipe there, which can be read only once.
			path := filepath.Join(folder, name)
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
				continue
			}
			content, _ := os.ReadFile(path) // What cannot be read cannot reach a test either.
			for _, groups := range dotenvLine().FindAllStringSubmatch(string(content), -1) {
				assignments = append(assignments, groups[1]+"="+strings.Join(groups[2:], ""))
			}
		}
	}
	return assignments
}

// after returns secrets that first pass each text through another function. A lab so turns the paths of its copy
// back into the user's, wherever text leaves a trial.
func (s secrets) after(first func(string) string) secrets {
	return secrets{
		inText: func(text string) string { return s.inText(first(text)) },
		inName: func(name string) string { return s.inName(first(name)) },
	}
}

// inProse is for sickbay's own sentences, which name tests. It also strips
// what only has the form of a secret, since the server would.
func (s secrets) inProse(text string) string { return redact.Text(s.inName(text)) }

// inError returns an error with a stripped message, which errors.Is still takes for the original.
func (s secrets) inError(err error) error {
	if err == nil {
		return nil
	}
	return strippedError{message: s.inText(err.Error()), cause: err}
}

type strippedError struct {
	message string
	cause   error
}

func (e strippedError) Error() string { return e.message }
func (e strippedError) Unwrap() error { return e.cause }

// inFiles strips the text files in a folder. Others, such as screenshots and zipped traces, stay as they are.
func (s secrets) inFiles(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if !entry.Type().IsRegular() {
			return nil
		}

		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if !utf8.Valid(data) {
			return nil
		}
		return os.WriteFile(path, []byte(s.inText(string(data))), 0o666)
	})
}

// stripCommand returns a command's words without their secrets. A word that is one of the project's
// files, or a test in one, is taken for a name, so that the password "postgres" leaves test_postgres.py alone.
func (l *Lab) stripCommand(words []string) []string {
	return redact.Command(words, func(word string) string {
		file, _, _ := strings.Cut(word, "::")
		_, err := os.Stat(l.Repo.Abs(file))
		isProjectFile := err == nil && strings.ContainsAny(file, "./")
		if isProjectFile {
			return l.secrets.inProse(word)
		}
		return l.secrets.inText(word)
	})
}

// commandLine returns sickbay's own words and then a test command, for a person to type.
// It is as the server will store it, so that verify can tell whether it was given the same command.
func (l *Lab) commandLine(own, command []string) string {
	return l.secrets.inProse(shellescape.QuoteCommand(slices.Concat(own, l.stripCommand(command))))
}
