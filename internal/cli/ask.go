package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// A question asks for the value of a flag that was left out.
type question struct {
	flag, prompt string
	answer       *string
}

// ask gets the answers that flags did not give, if there is someone to ask. Its error names each that is still missing.
func (a *app) ask(cmd *cobra.Command, questions ...question) error {
	var missing []string
	hint := ""
	typed := bufio.NewScanner(a.Stdin)
	for _, q := range questions {
		answer := *q.answer
		if answer == strings.ToUpper(q.flag) { // the placeholder of a command that sickbay printed
			answer = ""
			hint = " in place of the words in capitals"
		}
		if answer == "" && isTerminal(a.Stdin) {
			_, _ = fmt.Fprint(a.Stderr, q.prompt, " ")
			typed.Scan()
			answer = typed.Text()
		}

		*q.answer = strings.TrimSpace(answer)
		if *q.answer == "" {
			missing = append(missing, fmt.Sprintf("--%s (%s)", q.flag, q.prompt))
		}
	}

	if len(missing) > 0 {
		return usage(cmd, "give %s%s", strings.Join(missing, ", "), hint)
	}
	return nil
}
