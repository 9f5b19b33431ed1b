package launch

import (
	"slices"
	"strings"

	"sickbay/internal/job/runner"
)

// launchers run the program that follows their options. Each lists its options that take a value.
var launchers = map[string]string{
	"env":       "-u",
	"cross-env": "",
	"time":      "",
	"timeout":   "-s -k",
	"nice":      "-n",
	"xvfb-run":  "-s -n -f -e --server-args",
	"dotenv":    "-e -v -c",

	"npx":       "-p --package -w --workspace",
	"pnpx":      "",
	"bunx":      "",
	"npm exec":  "-p --package -w --workspace",
	"npm x":     "",
	"pnpm exec": "",
	"pnpm dlx":  "",
	"yarn exec": "",
	"yarn dlx":  "-p",
	"node":      "-r --require --import --loader",
	"c8":        "-r --reporter",
	"nyc":       "-r --reporter",

	"uv run":       "--with --with-requirements --group --extra --package --project --directory --python -p --env-file",
	"uvx":          "--with --from --python -p",
	"poetry run":   "",
	"pipenv run":   "",
	"pdm run":      "",
	"hatch run":    "",
	"pixi run":     "-e",
	"conda run":    "-n -p",
	"python":       "-W -X",
	"coverage run": "--source --rcfile --omit --include --data-file",

	"bundle exec": "",
	"ruby":        "-I -r",
}

// withoutLaunchers drops the launchers that a command starts with.
func withoutLaunchers(words []string) []string {
	for len(words) > 1 {
		name, arguments := splitLauncher(words)
		options, isLauncher := launchers[name]
		isTestRunner := name == "node" && slices.Contains(arguments, "--test")
		if !isLauncher || isTestRunner {
			break
		}
		takeValue := strings.Fields(options)

		if name == "python" {
			if command := joinedModule(words, takeValue); command != nil {
				words = command
				continue
			}
		}
		_, words = cutOptions(arguments, takeValue)
		if name == "timeout" && len(words) > 0 {
			words = words[1:] // That word is the duration.
		}
	}
	return words
}

// splitLauncher returns the name, of one word or two, under which launchers would list a command, and the words after it.
func splitLauncher(words []string) (name string, arguments []string) {
	name = runner.Program(words[0])
	if strings.HasPrefix(name, "python") || name == "py" {
		name = "python"
	}
	withSubcommand := name + " " + words[1]
	if _, listed := launchers[withSubcommand]; listed {
		return withSubcommand, words[2:]
	}
	return name, words[1:]
}

// joinedModule returns the command that Python runs if its module is joined to its option, as in "-mpytest", or nil.
func joinedModule(words, takeValue []string) []string {
	for i := 1; i < len(words); i++ {
		isOptionOrValue := strings.HasPrefix(words[i], "-") || slices.Contains(takeValue, words[i-1])
		if !isOptionOrValue {
			break
		}
		if module, found := strings.CutPrefix(words[i], "-m"); found && module != "" {
			return append([]string{module}, words[i+1:]...)
		}
	}
	return nil
}

// An option is an option or an assignment, with its value if it has one.
type option struct{ name, value string }

// cutOptions parts the options and assignments that some words start with from the rest.
func cutOptions(words, takeValue []string) (options []option, rest []string) {
	for len(words) > 0 {
		name, value, joined := strings.Cut(words[0], "=")
		if !joined && !strings.HasPrefix(name, "-") {
			break
		}
		words = words[1:]
		if !joined && len(words) > 0 && slices.Contains(takeValue, name) {
			value = words[0]
			words = words[1:]
		}
		options = append(options, option{name: name, value: value})
	}
	return options, words
}
