package python

import (
	"os"
	"path/filepath"
	"strings"

	"sickbay/internal/job/runner/arming"
)

// writePlaces tells each Python of an experiment where the copy, the checkout and the lasting folder are. They are in
// a file of their own, so that a Python which runs no tests need not load a parser for the request.
func writePlaces(a *arming.Arming, folder string) error {
	if a.Origin == "" && a.Lasting == "" {
		return nil
	}
	places := strings.Join([]string{a.Repo.Root, a.Origin, a.Lasting}, "\x00")
	if err := os.WriteFile(filepath.Join(folder, "places"), []byte(places), 0o600); err != nil {
		return err
	}

	// A runner puts this folder on the path of the processes that its tests start, if they could reach the checkout.
	forChildren := filepath.Join(a.Folder, "children")
	if err := os.Mkdir(forChildren, 0o700); err != nil {
		return err
	}
	startUp, err := source.ReadFile("sickbay_child.py")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(forChildren, "sitecustomize.py"), startUp, 0o600)
}
