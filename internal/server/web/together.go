package web

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// together makes a page's slow reads at once. A panic in one fails the page, as it would in the handler, and not the server.
func together(reads ...func() error) error {
	var all errgroup.Group
	for _, read := range reads {
		all.Go(func() (err error) {
			defer func() {
				if fault := recover(); fault != nil {
					err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
				}
			}()
			return read()
		})
	}
	return all.Wait()
}
