package store

import (
	"database/sql/driver"
	"errors"
	"sync"

	"sickbay/internal/core/jsoncodec"

	"github.com/klauspost/compress/zstd"
)

// errDamaged is for stored bytes that no version of sickbay could have written.
var errDamaged = errors.New("the database is damaged; restore it from a backup")

// A doc is an argument that is stored as JSON.
type doc struct{ value any }

func (d doc) Value() (driver.Value, error) {
	text, err := jsoncodec.Marshal(d.value)
	return string(text), err
}

var (
	encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	})
	decoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil) })
)

// pack returns a value as compressed JSON.
func pack(value any) ([]byte, error) {
	text, err := jsoncodec.Marshal(value)
	if err != nil {
		return nil, err
	}
	e, err := encoder()
	if err != nil {
		return nil, err
	}
	return e.EncodeAll(text, nil), nil
}

func unpack(data []byte, value any) error {
	d, err := decoder()
	if err != nil {
		return err
	}
	text, err := d.DecodeAll(data, nil)
	if err != nil {
		return errors.Join(errDamaged, err)
	}
	return jsoncodec.Unmarshal(text, value)
}
