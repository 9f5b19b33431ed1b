// Package bodylimit reads large request bodies, within limits on their size and on how many are in memory at once.
package bodylimit

import (
	"bytes"
	"cmp"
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

// A Room has space for the bodies that may be in memory at once.
type Room chan struct{}

// NewRoom returns one for a whole server.
func NewRoom() Room { return make(Room, 2*runtime.GOMAXPROCS(0)) }

// Read calls use with a request's body, decompressed. A slow sender holds only what it has sent; the wait for room comes after.
func (room Room) Read(w http.ResponseWriter, r *http.Request, use func(body []byte) error) error {
	if r.ContentLength > api.MaxBulkBody {
		return tooLarge("as sent", api.MaxBulkBody)
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
	var sent bytes.Buffer
	if _, err := measure(&sent, r.Body, "as sent", api.MaxBulkBody); err != nil {
		return err
	}
	select {
	case room <- struct{}{}:
		defer func() { <-room }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	body, err := decompress(sent.Bytes(), r.Header.Get("Content-Encoding"))
	if err != nil {
		return err
	}
	if bytes.Count(body, []byte("{")) > maxObjects {
		return api.NewProblem(http.StatusRequestEntityTooLarge, "the body has more than %d objects; shard the suite", maxObjects)
	}
	return use(body)
}

func tooLarge(when string, limit int) error {
	return api.NewProblem(http.StatusRequestEntityTooLarge, "the body is over %d MiB %s; shard the suite", limit>>20, when)
}

// measure copies up to a limit, and returns how much there was.
func measure(w io.Writer, r io.Reader, when string, limit int) (int, error) {
	n, err := io.Copy(w, io.LimitReader(r, int64(limit)+1))
	switch {
	case n > int64(limit), errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return 0, tooLarge(when, limit)
	case err != nil:
		return 0, api.NewProblem(http.StatusBadRequest, "the body could not be read %s: %v", when, err)
	}
	return int(n), nil
}

// decompress goes through a body twice, so that a bomb is refused before it takes any memory.
func decompress(body []byte, encoding string) ([]byte, error) {
	const when = "once decompressed"
	var r interface {
		io.Reader
		Reset(io.Reader) error
	}
	switch encoding {
	case "", "identity":
		return body, nil
	case "gzip":
		r = new(gzip.Reader)
	case "zstd":
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(api.MaxBulkBody))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		r = decoder
	default:
		return nil, api.NewProblem(http.StatusUnsupportedMediaType, "the Content-Encoding is %.40q; use gzip or zstd", encoding)
	}
	if err := r.Reset(bytes.NewReader(body)); err != nil {
		return nil, api.NewProblem(http.StatusBadRequest, "the body is not %s: %v", encoding, err)
	}
	size, err := measure(io.Discard, r, when, api.MaxBulkJSON)
	if err = cmp.Or(err, r.Reset(bytes.NewReader(body))); err != nil {
		return nil, err
	}
	plain := make([]byte, size)
	_, err = io.ReadFull(r, plain)
	return plain, err
}
