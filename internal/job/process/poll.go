package process

import "time"

// Poll calls look after each interval, to follow what a running command writes.
// Once the function that it returns has returned, look is not running and is never called again.
func Poll(interval time.Duration, look func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(interval):
				look()
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}
