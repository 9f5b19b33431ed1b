package cargo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/arming"

	"al.essio.dev/pkg/shellescape"
)

// A wrapper is a shell script that Cargo starts in place of each test binary, and of rustdoc. It has the environment that
// Cargo gives those, and no logic: it reports how it was called, and then runs what this process orders.
//
// A report is a file, and a mark on standard output. The mark comes after all that the tests have printed, so it also
// says where their output ends. An order is a file of shell, and a line on a named pipe that says that it is ready.
type wrapper struct {
	folder string
	mark   string
	ready  *os.File
	// outputs gets all that was printed before each mark. It is closed when Cargo has ended.
	outputs chan string

	// runners are the project's own, by the number that the script is given. The first stands for none.
	runners [][]string
	rustdoc string

	// variables and overrides make Cargo call the script. The overrides are values of --config.
	variables, overrides []string
}

// The files in a wrapper's folder.
const (
	runnerScript  = "runner"
	rustdocScript = "rustdoc"
	reportFile    = "report"
	orderFile     = "order"
	readyFile     = "ready"
	answerFile    = "answer"
)

// newWrapper writes the scripts to a folder. The env is the one that Cargo would have had.
func newWrapper(folder string, config configuration, env process.Env) (*wrapper, error) {
	w := &wrapper{
		folder:  folder,
		mark:    "\x1esickbay-" + rand.Text(),
		outputs: make(chan string, 1),
		runners: [][]string{nil},
		rustdoc: cmp.Or(config.rustdoc, "rustdoc"),
	}
	var err error
	w.ready, err = process.NewFIFO(w.path(readyFile))
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, errors.New("that takes a Unix shell; on Windows, use cargo-nextest")
	}
	if err != nil {
		return nil, err
	}

	w.standBeforeRustdoc(env)
	err = w.standBeforeRunners(config)
	if err == nil {
		err = w.writeScripts(env)
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *wrapper) path(name string) string { return filepath.Join(w.folder, name) }

func (w *wrapper) close() { _ = w.ready.Close() }

func (w *wrapper) standBeforeRustdoc(env process.Env) {
	if env.Get("RUSTDOC") != "" { // It outranks all configuration.
		w.variables = append(w.variables, "RUSTDOC="+w.path(rustdocScript))
		return
	}
	w.overrides = append(w.overrides, "build.rustdoc="+strconv.Quote(w.path(rustdocScript)))
}

// standBeforeRunners puts the script before each runner of the project's, and makes it the runner of every other target.
// Cargo still decides which one applies, and the script is told by a number.
func (w *wrapper) standBeforeRunners(config configuration) error {
	script := w.path(runnerScript)
	override := func(condition, value string) {
		w.overrides = append(w.overrides, "target."+strconv.Quote(condition)+".runner="+value)
	}
	asList := func(number int) string { return fmt.Sprintf(`[%q, "%d"]`, script, number) }

	var conditions []string
	for _, key := range slices.Sorted(maps.Keys(config.runners)) {
		if strings.ContainsAny(script, " \t") { // Cargo would split it.
			return errors.New("it has a runner of its own, and the path of the folder for temporary files has a space")
		}
		number := len(w.runners)
		w.runners = append(w.runners, config.runners[key].words)
		asText := fmt.Sprint(script, " ", number)
		if !isCondition(key) {
			w.variables = append(w.variables, key+"="+asText)
			continue
		}

		conditions = append(conditions, strings.TrimSuffix(strings.TrimPrefix(key, "cfg("), ")"))
		if config.runners[key].isList {
			override(key, asList(number))
		} else {
			override(key, strconv.Quote(asText))
		}
	}
	override("cfg(not(any("+strings.Join(conditions, ", ")+")))", asList(0)) // Cargo refuses two conditions that both hold.
	return nil
}

const serveOrders = `printf '%%s\000' "$PWD" "$CARGO" "$CARGO_MANIFEST_DIR" "$@" >%[1]s
printf %%s %[2]s
while read -r _ <%[3]s; do
	. %[4]s
	printf '%%s\000' $? >%[1]s
	printf %%s %[2]s
done
exit 1
`

func (w *wrapper) writeScripts(env process.Env) error {
	// Cargo gives tests variables such as this one, which not every shell passes on.
	shell := cmp.Or(arming.Shell(env.With("CARGO_BIN_EXE_my-tool=")), "/bin/sh")
	var head strings.Builder
	fmt.Fprintf(&head, "#!%s\n", shell)
	for _, variable := range w.variables {
		name, _, _ := strings.Cut(variable, "=")
		if was := env.Get(name); was != "" {
			fmt.Fprintf(&head, "export %s=%s\n", name, shellescape.Quote(was))
		} else {
			fmt.Fprintf(&head, "unset %s\n", name)
		}
	}

	quoted := func(name string) string { return shellescape.Quote(w.path(name)) }
	serve := fmt.Sprintf(serveOrders, quoted(reportFile), shellescape.Quote(w.mark), quoted(readyFile), quoted(orderFile))
	if err := os.WriteFile(w.path(runnerScript), []byte(head.String()+serve), 0o700); err != nil {
		return err
	}

	// A build script may ask rustdoc for its version.
	fmt.Fprintf(&head, "case \" $* \" in *' --test '*) ;; *) exec %s \"$@\" ;; esac\n",
		shellescape.Quote(w.rustdoc))
	fmt.Fprintf(&head, "set -- %s \"$@\"\n", rustdocScript)
	return os.WriteFile(w.path(rustdocScript), []byte(head.String()+serve), 0o700)
}

// A call is one start of the script.
type call struct {
	// dir is its working directory, cargo the program that made it, and packageDir the folder of the package under test.
	dir, cargo, packageDir string
	// binary is the test binary, or "" for rustdoc.
	binary string
	// program is the command that Cargo would have run, without the arguments for the harness.
	program words
	harness words
}

// command returns what runs the call's tests with some arguments for the harness.
func (c call) command(harness words) words {
	if c.binary != "" {
		return c.program.with(harness...)
	}
	all := c.program
	for _, argument := range harness {
		all = all.with("--test-args", argument)
	}
	return all
}

// errCargoEnded means that Cargo ended while the script had an order to carry out.
var errCargoEnded = errors.New("cargo ended while its tests were running")

// readCall returns the call that the script has just reported.
func (w *wrapper) readCall() (call, error) {
	fields, err := w.readReport()
	if err != nil {
		return call{}, err
	}
	const fixedFields = 5
	if len(fields) < fixedFields {
		return call{}, fmt.Errorf("cargo started a test binary in an unknown way: %q", fields)
	}

	c := call{dir: fields[0], cargo: fields[1], packageDir: fields[2]}
	which, arguments := fields[3], words(fields[4:])
	if which != rustdocScript {
		c.binary = arguments[0]
		c.program = w.runnerNumbered(which).with(c.binary)
		c.harness = arguments[1:]
		return c, nil
	}
	c.harness, arguments = arguments.cut("--test-args")
	c.program = words{w.rustdoc}.with(w.withOwnRunner(arguments)...)
	return c, nil
}

func (w *wrapper) runnerNumbered(digits string) words {
	number, err := strconv.Atoi(digits)
	if err != nil || number >= len(w.runners) {
		return nil
	}
	return w.runners[number]
}

// withOwnRunner returns rustdoc's arguments with the project's runner, or none, where Cargo has put the script.
// With a runner, rustdoc would no longer give each merged doctest a process of its own.
func (w *wrapper) withOwnRunner(arguments words) words {
	for _, flag := range []string{"--test-runtool", "--runtool"} {
		at := slices.Index(arguments, w.path(runnerScript))
		const given = 4 // The flag and the script, and then the flag for an argument and the number.
		if at < 1 || arguments[at-1] != flag || at-1+given > len(arguments) {
			continue
		}
		var own words
		for i, word := range w.runnerNumbered(arguments[at+2]) {
			if i == 0 {
				own = own.with(flag, word)
			} else {
				own = own.with(flag+"-arg", word)
			}
		}
		return slices.Concat(arguments[:at-1], own, arguments[at-1+given:])
	}
	return arguments
}

func (w *wrapper) readReport() ([]string, error) {
	report, err := os.ReadFile(w.path(reportFile))
	return strings.Split(strings.TrimSuffix(string(report), "\x00"), "\x00"), err
}

func (w *wrapper) order(shell string) error {
	if err := os.WriteFile(w.path(orderFile), []byte(shell+"\n"), 0o600); err != nil {
		return err
	}
	_, err := w.ready.WriteString("\n")
	return err
}

// run has the script run a line of shell, and returns what that printed and its exit code.
func (w *wrapper) run(shell string) (output string, exitCode int, err error) {
	if err := w.order(shell); err != nil {
		return "", 0, err
	}
	output, open := <-w.outputs
	if !open {
		return "", 0, errCargoEnded
	}
	fields, err := w.readReport()
	if err != nil {
		return "", 0, err
	}
	exitCode, err = strconv.Atoi(fields[0])
	return output, exitCode, err
}

// show has the script run a command in the user's sight. The shell's own remark on a crash is not shown, since Cargo makes one.
func (w *wrapper) show(command words) (output string, exitCode int, err error) {
	return w.run("{ (exec " + shellescape.QuoteCommand(command) + " 2>&9 9>&-); } 9>&2 2>/dev/null")
}

// ask has the script run a command out of the user's sight, and returns what it printed.
func (w *wrapper) ask(command words) (string, error) {
	redirections := " </dev/null >" + shellescape.Quote(w.path(answerFile)) + " 2>&1"
	_, exitCode, err := w.run(shellescape.QuoteCommand(command) + redirections)
	if err != nil {
		return "", err
	}
	answer, err := os.ReadFile(w.path(answerFile))
	if err == nil && exitCode != 0 {
		err = fmt.Errorf("it exited with code %d: %s", exitCode, answer)
	}
	return string(answer), err
}

// exit ends the script as a test binary with some exit code has ended: by the same signal, if the code stands for one.
func (w *wrapper) exit(code int) error {
	if signal, crashed := signalOf(code); crashed {
		return w.order(fmt.Sprintf("ulimit -c 0; kill -%d $$; exit %d", signal, code))
	}
	return w.order(fmt.Sprint("exit ", code))
}

// signalOf returns the signal that a shell's exit code stands for, and reports whether that is one which ends a process.
func signalOf(exitCode int) (signal int, fatal bool) {
	const offset, lastFatal = 128, 15
	signal = exitCode - offset
	return signal, signal >= 1 && signal <= lastFatal
}

// supervise runs Cargo, and has serve answer each start of the script. An error from serve ends that start, as a failure.
func (w *wrapper) supervise(ctx context.Context, cargo process.Command, serve func(call) error) (supervised, error) {
	stream := &markedStream{to: cargo.Stdout, mark: []byte(w.mark), pieces: w.outputs}
	cargo.Stdout = stream

	var outcome supervised
	var startErr error
	go func() {
		outcome.exitCode, startErr = process.Run(ctx, cargo)
		close(w.outputs)
	}()

	var bypassed bool
	var troubles []error
	for between := range w.outputs {
		bypassed = bypassed || announcesTests(between)
		c, err := w.readCall()
		if err == nil {
			err = serve(c)
		}
		if err != nil {
			troubles = append(troubles, errors.Join(err, w.exit(testsFailed)))
		}
	}
	outcome.bypassed = bypassed || announcesTests(stream.finish())
	outcome.troubles = troubles
	return outcome, startErr
}

// supervised is how a run of Cargo went.
type supervised struct {
	exitCode int
	// bypassed means that tests ran which the script had not been asked to start.
	bypassed bool
	// troubles are the errors of answering the script.
	troubles []error
}
