package client

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// OfHandler returns a client that calls the API's handler directly, with a token and only that token's rights.
func OfHandler(api http.Handler, token string) *Client {
	return &Client{base: localBase, token: strings.TrimSpace(token), http: httpClient(direct{Handler: api}), Where: "the server"}
}

// direct is a transport that hands each request to a handler, with no connection.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context()) // a router writes to it
	if r.Body == nil {
		r.Body = http.NoBody
	}
	defer r.Body.Close()
	w := &recording{header: http.Header{}}
	d.ServeHTTP(w, r)
	status := cmp.Or(w.status, http.StatusOK)
	return &http.Response{
		Status:     strconv.Itoa(status),
		StatusCode: status,
		Header:     w.header,
		Body:       io.NopCloser(w),
		Request:    r,
	}, nil
}

// A recording is a response that is kept in memory.
type recording struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recording) Header() http.Header    { return r.header }
func (r *recording) WriteHeader(status int) { r.status = cmp.Or(r.status, status) }
