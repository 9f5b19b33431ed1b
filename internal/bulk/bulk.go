// Package bulk reads large request bodies, within limits on their size and on how many are in memory at once.
package bulk

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"runtime"
	"time"

	"sickbay/internal/wire"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	readTimeout = 2 * time.Minute
	// maxObjects bounds the memory that a body can ask for: an empty object takes 3 bytes to send, and 200 to hold.
	maxObjects = 4 * wire.MaxResults
)

// A Room has space for the bodies that may be in memory at once.
type Room chan struct{}

// NewRoom returns one for a whole server.
func NewRoom() Room { return make(Room, 2*runtime.GOMAXPROCS(0)) }

// Read calls use with a request's body, decompressed. A slow sender holds only what it has sent; the wait for room comes after.
func (room Room) Read(w http.ResponseWriter, r *http.Request, use func(body []byte) error) error {
	if r.ContentLength > wire.MaxBulkBody {
		return tooLarge("as sent", wire.MaxBulkBody)
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
	body, err := readAtMost(r.Body, "as sent", wire.MaxBulkBody)
	if err != nil {
		return err
	}
	select {
	case room <- struct{}{}:
		defer func() { <-room }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	if body, err = decompress(body, r.Header.Get("Content-Encoding")); err != nil {
		return err
	}
	if bytes.Count(body, []byte("{")) > maxObjects {
		return wire.NewProblem(http.StatusRequestEntityTooLarge, "the body has more than %d objects; shard the suite", maxObjects)
	}
	return use(body)
}

func tooLarge(when string, limit int) error {
	return wire.NewProblem(http.StatusRequestEntityTooLarge, "the body is over %d MiB %s; shard the suite", limit>>20, when)
}

func readAtMost(r io.Reader, when string, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	switch {
	case len(data) > limit, errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, tooLarge(when, limit)
	case err != nil:
		return nil, wire.NewProblem(http.StatusBadRequest, "the body could not be read %s: %v", when, err)
	}
	return data, nil
}

func decompress(body []byte, encoding string) ([]byte, error) {
	const when = "once decompressed"
	switch encoding {
	case "", "identity":
		return body, nil
	case "gzip":
		r, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, wire.NewProblem(http.StatusBadRequest, "the body is not gzip: %v", err)
		}
		return readAtMost(r, when, wire.MaxBulkJSON)
	case "zstd":
		var frame zstd.Header
		if frame.Decode(body) == nil && frame.FrameContentSize > wire.MaxBulkJSON { // most say so themselves
			return nil, tooLarge(when, wire.MaxBulkJSON)
		}
		r, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(wire.MaxBulkBody))
		if err != nil {
			return nil, err
		}
		defer r.Close()
		return readAtMost(r, when, wire.MaxBulkJSON)
	}
	return nil, wire.NewProblem(http.StatusUnsupportedMediaType, "the Content-Encoding is %.40q; use gzip or zstd", encoding)
}
