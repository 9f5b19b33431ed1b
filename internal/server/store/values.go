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

// A doc is an argument of a statement that is stored as JSON.
type doc struct{ value any }

func (d doc) Value() (driver.Value, error) {
	text, err := jsoncodec.Marshal(d.value)
	return string(text), err
}

// The encoder and the decoder are made on first use, since many commands need neither. Each is safe to share.
var (
	encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		const windowBytes = 1 << 20
		return zstd.NewWriter(nil,
			zstd.WithWindowSize(windowBytes), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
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

// unpack reads what pack returned into value.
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
