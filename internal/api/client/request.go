package client

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"time"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/refusal"

	"github.com/klauspost/compress/zstd"
)

// newRequest puts each field of an input where its tag says, as the server expects to find it.
func newRequest(ctx context.Context, method, address string, in any, compress bool) (_ *http.Request, err error) {
	var body []byte
	query := url.Values{}
	input := reflect.ValueOf(in)
	for _, field := range reflect.VisibleFields(input.Type()) {
		value := input.FieldByIndex(field.Index)
		switch {
		case field.Name == "Body":
			if body, err = encode(value.Interface(), compress); err != nil {
				return nil, err
			}
		case field.Tag.Get("path") != "":
			name := field.Tag.Get("path")
			if value.IsZero() {
				return nil, refusal.Invalid("the %s is empty", name)
			}
			if err := refusal.CheckName("the "+name, value.String()); err != nil {
				return nil, err
			}
			address = strings.Replace(address, "{"+name+"}", url.PathEscape(value.String()), 1)
		case field.Tag.Get("query") != "" && !value.IsZero():
			query.Set(field.Tag.Get("query"), queryValue(value.Interface()))
		}
	}

	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if compress {
		request.Header.Set("Content-Encoding", "zstd")
	}
	return request, nil
}

func queryValue(value any) string {
	if t, ok := value.(time.Time); ok {
		return t.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

var encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
})

// encode returns the JSON of a request's body, compressed if need be.
func encode(value any, compress bool) ([]byte, error) {
	data, err := jsoncodec.Marshal(value)
	if err != nil || !compress {
		return data, err
	}
	e, err := encoder()
	if err != nil {
		return nil, err
	}
	return e.EncodeAll(data, nil), nil
}
