package arming

import (
	"fmt"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
)

// lookup sets "$sickbay_program" to what a name would have meant without its shim. A command may install a program or change
// PATH as it goes, so this is decided at each call. The path from before the command stays where PATH has no answer.
//
// A version manager such as pyenv or asdf has a folder of "shims" of its own. For the system's version it searches PATH,
// and so finds sickbay's shim again, within the same process. The search then goes on after that folder.
const lookup = `sickbay_rest=:${PATH-}:
case $sickbay_rest in *:%[1]s:*) sickbay_rest=${sickbay_rest#*:%[1]s:} ;; *) sickbay_rest= ;; esac
case ${SICKBAY_MANAGER-} in "$$ "*/%[2]s)
	sickbay_folder=${SICKBAY_MANAGER#* }
	sickbay_rest=:$sickbay_rest
	sickbay_rest=${sickbay_rest##*:"${sickbay_folder%%/*}":}
	sickbay_rest=${sickbay_rest#:}
	sickbay_program= ;;
esac
while [ -n "$sickbay_rest" ]; do
	sickbay_folder=${sickbay_rest%%%%:*}
	sickbay_rest=${sickbay_rest#*:}
	case $sickbay_folder in /*) ;; *) sickbay_folder=$PWD/$sickbay_folder ;; esac
	sickbay_found=$sickbay_folder/%[2]s
	if [ -f "$sickbay_found" ] && [ -x "$sickbay_found" ] && [ ! "$sickbay_found" -ef "$0" ]; then
		sickbay_program=$sickbay_found
		break
	fi
done
case $sickbay_program in
"") echo %[2]s: command not found >&2; exit 127 ;;
*/shims/%[2]s) export SICKBAY_MANAGER="$$ $sickbay_program" ;;
esac
`

// lookupFor returns the lines of shell by which the shim at some path finds its program.
func lookupFor(shim string) string {
	return fmt.Sprintf(lookup, shellescape.Quote(filepath.Dir(shim)), shellescape.Quote(filepath.Base(shim)))
}
