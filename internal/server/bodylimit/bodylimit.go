// Package bodylimit reads large request bodies, within limits on their size and on how many are in memory at once.
package bodylimit

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"runtime"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	readTimeout = 2 * time.Minute
	// maxObjects bounds the memory that a body can ask for: an empty object takes 3 bytes to send, and 200 to hold.
	maxObjects = 4 * partfile.MaxResults
)

// The words for a body before and after decompression, in messages.
const (
	asSent           = "as sent"
	onceDecompressed = "once decompressed"
)

// A Room has space for the bodies that may be in memory at once. It is a semaphore, with a place for each body.
type Room chan struct{}

// NewRoom returns the room for a whole server.
func NewRoom() Room { return make(Room, 2*runtime.GOMAXPROCS(0)) }

// Read calls use with a request's body, decompressed.
// It waits for a place in the room only once the body has arrived, so a slow sender holds no more than it has sent.
func (room Room) Read(w http.ResponseWriter, r *http.Request, use func(body []byte) error) error {
	sent, err := receive(w, r)
	if err != nil {
		return err
	}

	select {
	case room <- struct{}{}:
		defer func() { <-room }()
	case <-r.Context().Done():
		return r.Context().Err()
	}

	body, err := decompress(sent, r.Header.Get("Content-Encoding"))
	if err != nil {
		return err
	}
	if bytes.Count(body, []byte("{")) > maxObjects {
		return api.NewProblem(http.StatusRequestEntityTooLarge, "the body has more than %d objects; shard the suite", maxObjects)
	}
	return use(body)
}

// receive returns a request's body as it was sent.
func receive(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > api.MaxBulkBody {
		return nil, errTooLarge(asSent, api.MaxBulkBody)
	}
	// This fails only for a call within the process, which has no connection to time out.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))

	var sent bytes.Buffer
	if _, err := copyWithin(&sent, r.Body, asSent, api.MaxBulkBody); err != nil {
		return nil, err
	}
	return sent.Bytes(), nil
}

func errTooLarge(stage string, limit int) error {
	const mebibyte = 1 << 20
	return api.NewProblem(http.StatusRequestEntityTooLarge, "the body is over %d MiB %s; shard the suite", limit/mebibyte, stage)
}

// copyWithin copies a body and returns its size, or refuses a body that is over a limit.
func copyWithin(w io.Writer, body io.Reader, stage string, limit int) (int, error) {
	size, err := io.Copy(w, io.LimitReader(body, int64(limit)+1))
	needsTooMuchMemory := errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
	if size > int64(limit) || needsTooMuchMemory {
		return 0, errTooLarge(stage, limit)
	}
	if err != nil {
		return 0, api.NewProblem(http.StatusBadRequest, "the body could not be read %s: %v", stage, err)
	}
	return int(size), nil
}

// decompress undoes a body's Content-Encoding.
func decompress(body []byte, encoding string) ([]byte, error) {
	switch encoding {
	case "", "identity":
		return body, nil
	case "gzip":
		return decompressWith(new(gzip.Reader), body, encoding)
	case "zstd":
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(api.MaxBulkBody))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		return decompressWith(decoder, body, encoding)
	default:
		return nil, api.NewProblem(http.StatusUnsupportedMediaType, "the Content-Encoding is %.40q; use gzip or zstd", encoding)
	}
}

// A decompressor reads the plain form of whatever it was last reset to.
type decompressor interface {
	io.Reader
	Reset(compressed io.Reader) error
}

// decompressWith goes through a body twice, first only to measure it, so that a bomb is refused before it takes any memory.
func decompressWith(d decompressor, body []byte, encoding string) ([]byte, error) {
	if err := d.Reset(bytes.NewReader(body)); err != nil {
		return nil, api.NewProblem(http.StatusBadRequest, "the body is not %s: %v", encoding, err)
	}
	size, err := copyWithin(io.Discard, d, onceDecompressed, api.MaxBulkJSON)
	if err != nil {
		return nil, err
	}

	if err := d.Reset(bytes.NewReader(body)); err != nil {
		return nil, err
	}
	plain := make([]byte, size)
	if _, err := io.ReadFull(d, plain); err != nil {
		return nil, err
	}
	return plain, nil
}
