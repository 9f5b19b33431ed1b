package hook

import (
	"time"

	"sickbay/internal/job/process"
)

// watchInterval is how often a job looks for runners that have started.
const watchInterval = 50 * time.Millisecond

// watchFiles looks at a folder until the function that it returns is called. That gives, by the name of each file that
// was seen, its time of writing when it was first seen. The file's runner had started by then.
func watchFiles(folder string) (finish func() map[string]time.Time) {
	firstWritten := map[string]time.Time{}
	look := func() {
		files, _ := filesByAge(folder) // A file that is missed now is seen the next time.
		for _, file := range files {
			if _, seen := firstWritten[file.Name()]; !seen {
				firstWritten[file.Name()] = file.ModTime()
			}
		}
	}

	stopLooking := process.Poll(watchInterval, look)
	return func() map[string]time.Time {
		stopLooking()
		return firstWritten
	}
}
