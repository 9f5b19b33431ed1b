package server_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	"sickbay/internal/core/model"
)

// A browser keeps cookies and follows redirects. The tests in cmd/sickbay have a real one.
type browser struct {
	*site
	http.Client
	// These are of the last page.
	status   int
	at, body string
	header   http.Header
}

func (s *site) browser() *browser {
	jar, _ := cookiejar.New(nil)
	return &browser{site: s, Client: http.Client{Jar: jar}}
}

func (s *site) signedIn(role model.Role, suites ...string) *browser {
	return s.browser().post("/sign-in", "token", "token", s.token(model.Rights{Role: role, Suites: suites}))
}

func (b *browser) request(method, path string, form url.Values, headers ...string) *browser {
	b.Helper()
	request, err := http.NewRequestWithContext(b.Context(), method, b.url+path, strings.NewReader(form.Encode()))
	if err != nil {
		b.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := b.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		b.Fatal(err)
	}
	b.status, b.at, b.body, b.header = response.StatusCode, response.Request.URL.Path, string(body), response.Header
	return b
}

func (b *browser) get(path string) *browser { b.Helper(); return b.request(http.MethodGet, path, nil) }

// form returns an action's fields, with the token that the last page had.
func (b *browser) form(action string, pairs ...string) url.Values {
	form := url.Values{"do": {action}, "csrf": {b.find(`name="csrf" value="(\w+)"`)}}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return form
}

func (b *browser) post(path, action string, pairs ...string) *browser {
	b.Helper()
	return b.request(http.MethodPost, path, b.form(action, pairs...))
}

func (b *browser) find(pattern string) string {
	if m := regexp.MustCompile(pattern).FindStringSubmatch(b.body); m != nil {
		return html.UnescapeString(m[1])
	}
	return ""
}

var markup = regexp.MustCompile(`(<[^>]*>|\s)+`)

// shows checks the status, and that the page's text matches each pattern, or does not if it starts with "!".
func (b *browser) shows(status int, patterns ...string) *browser {
	b.Helper()
	_, main, _ := strings.Cut(b.body, "<main")
	text := html.UnescapeString(markup.ReplaceAllString(main, " "))
	if b.status != status {
		b.Errorf("%s: got the status %d, want %d: %s", b.at, b.status, status, text)
	}
	for _, pattern := range patterns {
		if positive, negated := strings.CutPrefix(pattern, "!"); regexp.MustCompile(positive).MatchString(text) == negated {
			b.Errorf("%s: want %q in: %s", b.at, pattern, text)
		}
	}
	return b
}
