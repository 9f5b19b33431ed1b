package process

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// leftoverPatience is how long a pipe is waited on once the command has ended. Only a
// process that got away can still hold it open then.
const leftoverPatience = 2 * time.Second

// pipes copies a command's output to writers that are not files. os/exec's own
// copying would wait for ever on a leftover process, or cut off a slow writer.
type pipes struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
	ended            atomic.Bool
}

// writerFor returns the file that a command should write to for its output to reach w.
func (p *pipes) writerFor(w io.Writer) (io.Writer, error) {
	if _, isFile := w.(*os.File); isFile || w == nil {
		return w, nil
	}

	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.readers = append(p.readers, reader)
	p.writers = append(p.writers, writer)
	p.copying.Go(func() { p.copy(w, reader) })
	return writer, nil
}

// pipeBufferSize is how much is read from a pipe at once.
const pipeBufferSize = 64 << 10

// copy passes on a pipe's output until it is closed, or falls silent after the command has ended.
func (p *pipes) copy(to io.Writer, from *os.File) {
	defer from.Close()
	buf := make([]byte, pipeBufferSize)
	for {
		if p.ended.Load() {
			_ = from.SetReadDeadline(time.Now().Add(leftoverPatience))
		}
		n, err := from.Read(buf)
		_, _ = to.Write(buf[:n]) // The command must not stall because the writer has failed.
		if err != nil {
			return
		}
	}
}

// finish waits until all output has been copied.
func (p *pipes) finish() {
	p.ended.Store(true)
	for i, w := range p.writers {
		_ = w.Close()
		_ = p.readers[i].SetReadDeadline(time.Now().Add(leftoverPatience))
	}
	p.copying.Wait()
}
