// Package github makes the few calls to GitHub's REST API that sickbay needs.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Client calls the API for one repository.
type Client struct {
	API, Repository, Token string
	Now                    func() time.Time
	// Sleep waits, or returns why it could not.
	Sleep func(context.Context, time.Duration) error
	// HTTP is http.DefaultClient if it is nil.
	HTTP *http.Client
}

// Sleep waits by the real clock.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// A Refusal means that the token may not do something, as a fork's may not write.
type Refusal struct{ Status string }

func (r Refusal) Error() string { return "GitHub answered " + r.Status }

// patience is the most that one call waits for a rate limit to lift, in all.
const patience = 2 * time.Minute

// call makes a request, and returns the address of the next page, if there is one.
func (c Client) call(ctx context.Context, method, address string, in, out any) (next string, _ error) {
	var waited time.Duration
	for try := 0; ; try++ {
		response, data, err := c.send(ctx, method, address, in)
		if err != nil {
			return "", err
		}
		wait := c.backoff(response, data, try)
		switch code := response.StatusCode; {
		case code/100 == 2:
			return nextPage(response.Header), json.Unmarshal(data, out)
		case wait == 0 && (code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusNotFound):
			return "", Refusal{response.Status}
		case wait == 0:
			return "", fmt.Errorf("GitHub answered %s", response.Status)
		case waited+wait > patience:
			return "", fmt.Errorf("GitHub's rate limit would take %s more to lift", wait.Round(time.Second))
		}
		if err := c.Sleep(ctx, wait); err != nil {
			return "", err
		}
		waited += wait
	}
}

func (c Client) send(ctx context.Context, method, address string, in any) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	var body []byte
	if in != nil {
		body, _ = json.Marshal(in) // it holds only strings
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.Token}, "Accept": {"application/vnd.github+json"}, "Content-Type": {"application/json"}}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, 32<<20))
	return response, data, err
}

// backoff returns how long to wait before trying again, or 0 if that would not help.
func (c Client) backoff(response *http.Response, body []byte, try int) time.Duration {
	code, header := response.StatusCode, response.Header
	after, afterErr := strconv.Atoi(header.Get("Retry-After"))
	reset, _ := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	switch {
	case code >= 500 && try < 2 && response.Request.Method != http.MethodPost: // which may have taken effect
		return time.Second << try
	case code != http.StatusForbidden && code != http.StatusTooManyRequests:
		return 0
	case afterErr == nil:
		return time.Duration(max(after, 1)) * time.Second
	case header.Get("X-RateLimit-Remaining") == "0":
		return max(time.Unix(reset, 0).Sub(c.Now()), time.Second)
	case code == http.StatusTooManyRequests || bytes.Contains(body, []byte("rate limit")):
		return time.Minute << try
	}
	return 0
}

var nextLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^>]+)>;\s*rel="next"`) })

func nextPage(header http.Header) string {
	if m := nextLink().FindStringSubmatch(header.Get("Link")); m != nil {
		return m[1]
	}
	return ""
}

func (c Client) inRepository(path string) string { return c.API + "/repos/" + c.Repository + path }

// list returns all pages of a list. Each filter is a NAME=VALUE of its query.
func list[T any](ctx context.Context, c Client, path string, filters ...string) (all []T, err error) {
	const mostPages = 100
	for address, pages := c.inRepository(path)+"?"+strings.Join(append(filters, "per_page=100"), "&"), 0; address != "" && err == nil; pages++ {
		if !strings.HasPrefix(address, c.API+"/") || pages == mostPages { // the token goes nowhere else
			return nil, fmt.Errorf("GitHub's list of %s leads elsewhere, or has no end", path)
		}
		var page []T
		address, err = c.call(ctx, http.MethodGet, address, nil, &page)
		all = append(all, page...)
	}
	return all, err
}
