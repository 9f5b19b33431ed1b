package arming

import "al.essio.dev/pkg/shellescape"

// DisarmRequest takes the place of a runner's name in a callback that only starts its command disarmed.
const DisarmRequest = "disarm"

// exits are the programs that start a command as another user, or among other files. The armed folder cannot be read
// from there, and Node and Ruby refuse to start if a file that they are to preload is out of reach.
var exits = []string{"bwrap", "chroot", "doas", "firejail", "gosu", "runuser", "setpriv", "su", "su-exec", "sudo"}

// shimExits has each of those programs start with the user's own environment.
func (a *Arming) shimExits() error {
	callback, err := a.Callback(DisarmRequest)
	if err != nil {
		return err
	}
	for _, program := range exits {
		a.Shim(program, "exec "+shellescape.QuoteCommand(callback)+` "$sickbay_program" "$@"`)
	}
	return nil
}
