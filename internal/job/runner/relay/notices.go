package relay

import (
	"io"
	"os"
	"path/filepath"
	"time"

	"sickbay/internal/job/process"
)

// A script may parse what a runner writes to standard error, as gotestsum does. So what sickbay has to say goes through
// a file, to the job's own standard error.

const noticesFile = "notices"

// noticeInterval is how often a job looks for new notices.
const noticeInterval = 100 * time.Millisecond

// OpenNotices opens the file to which starts add their notices, in the folder of an armed command.
func OpenNotices(folder string) (*os.File, error) {
	return os.OpenFile(filepath.Join(folder, noticesFile), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
}

// ShowNotices copies notices to a writer as they come. The function that it returns copies the last of them, and stops.
func ShowNotices(folder string, to io.Writer) (finish func(), err error) {
	file, err := OpenNotices(folder)
	if err != nil {
		return nil, err
	}
	showNew := func() {
		if text, _ := io.ReadAll(file); len(text) > 0 && to != nil {
			_, _ = to.Write(text) // A notice that is lost changes no verdict.
		}
	}

	stopShowing := process.Poll(noticeInterval, showNew)
	return func() {
		stopShowing()
		showNew()
		_ = file.Close()
	}, nil
}
