package process

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// quiet is how long a pipe is waited on once the command has ended. Only a
// process that got away can still hold it open then.
const quiet = 2 * time.Second

// pipes copies a command's output to writers that are not files. os/exec's own
// copying would wait for ever on a leftover process, or cut off a slow writer.
type pipes struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
	ended            atomic.Bool
}

// to returns the file that a command should write to for its output to reach w.
func (p *pipes) to(w io.Writer) (io.Writer, error) {
	if _, isFile := w.(*os.File); isFile || w == nil {
		return w, nil
	}
	r, file, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.readers, p.writers = append(p.readers, r), append(p.writers, file)
	p.copying.Go(func() {
		defer r.Close()
		buf := make([]byte, 64<<10)
		for err := error(nil); err == nil; {
			if p.ended.Load() {
				_ = r.SetReadDeadline(time.Now().Add(quiet))
			}
			var n int
			n, err = r.Read(buf)
			_, _ = w.Write(buf[:n]) // the command must not stall because w has failed
		}
	})
	return file, nil
}

// finish waits until all output has been copied.
func (p *pipes) finish() {
	p.ended.Store(true)
	for i, w := range p.writers {
		_ = w.Close()
		_ = p.readers[i].SetReadDeadline(time.Now().Add(quiet))
	}
	p.copying.Wait()
}
