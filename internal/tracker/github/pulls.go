package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Labels returns those that a pull request has now.
func (c Client) Labels(ctx context.Context, pull string) (names []string, _ error) {
	labels, err := list[struct{ Name string }](ctx, c, "/issues/"+url.PathEscape(pull)+"/labels")
	for _, label := range labels {
		names = append(names, label.Name)
	}
	return names, err
}

type user struct{ Login string }

// self returns the token's user. A workflow's token is an app's, which has none.
func (c Client) self(ctx context.Context) (self user, _ error) {
	_, err := c.call(ctx, http.MethodGet, c.API+"/user", nil, &self)
	if _, isApp := errors.AsType[Refusal](err); isApp {
		return user{}, nil
	}
	return self, err
}

// is reports whether the token wrote something. Anyone can copy a marker.
func (u user) is(author user) bool {
	return author == u || u.Login == "" && strings.HasSuffix(author.Login, "[bot]")
}

type comment struct {
	ID   int64
	Body string
	User user
}

// Comment keeps one comment on a pull request up to date: the token's own that starts with marker.
// It makes one only if create is set.
func (c Client) Comment(ctx context.Context, pull, marker, text string, create bool) error {
	self, err := c.self(ctx)
	if err != nil {
		return err
	}
	path := "/issues/" + url.PathEscape(pull) + "/comments"
	comments, err := list[comment](ctx, c, path)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(comments, func(old comment) bool {
		return strings.HasPrefix(old.Body, marker) && self.is(old.User)
	})
	body := map[string]string{"body": marker + "\n" + text}
	switch {
	case i >= 0 && comments[i].Body != body["body"]:
		_, err = c.call(ctx, http.MethodPatch, c.inRepository(fmt.Sprint("/issues/comments/", comments[i].ID)), body, &comment{})
	case i < 0 && create:
		_, err = c.call(ctx, http.MethodPost, c.inRepository(path), body, &comment{})
	}
	return err
}
