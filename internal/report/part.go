package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
)

// ErrPart is the error for a part file where only a runner's report will do.
var ErrPart = errors.New("it is a part file of sickbay's, and not a runner's report")

// IsPart reports whether a file that starts with head is a part file.
func IsPart(head []byte) bool {
	rest, isObject := bytes.CutPrefix(bytes.TrimSpace(head), []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`+partfile.Key+`"`))
}

// ReadPart reads a part file, and checks it.
func ReadPart(r io.Reader) (*partfile.Part, error) {
	data, err := io.ReadAll(io.LimitReader(r, partfile.MaxSize+1))
	if len(data) > partfile.MaxSize {
		const limitMiB = partfile.MaxSize >> 20
		return nil, fmt.Errorf("it is larger than the limit of %d MiB for a part; split the run into shards", limitMiB)
	}
	if err != nil {
		return nil, unreadablePart(err)
	}

	part := &partfile.Part{}
	if err := jsoncodec.Unmarshal(data, part); err != nil {
		// A later version may not fit these types. Check gives the better message for that.
		isLaterVersion := part.Version > partfile.Version
		if !isLaterVersion || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, unreadablePart(err)
		}
	}
	if err := part.Check(); err != nil {
		return nil, err
	}
	return part, nil
}

func unreadablePart(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) {
		return errors.New("it is a part file that is cut short")
	}
	return fmt.Errorf("it is a part file that cannot be read: %w", cause)
}
