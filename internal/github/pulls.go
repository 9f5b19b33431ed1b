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

type comment struct {
	ID   int64
	Body string
	User struct{ Login string }
}

// Comment keeps one comment on a pull request up to date: the token's own that starts with marker.
// It makes one only if create is set.
func (c Client) Comment(ctx context.Context, pull, marker, text string, create bool) error {
	var self struct{ Login string }
	_, err := c.call(ctx, http.MethodGet, c.API+"/user", nil, &self)
	if _, isApp := errors.AsType[Refusal](err); err != nil && !isApp { // a workflow's token is an app's, which has no user
		return err
	}
	path := "/issues/" + url.PathEscape(pull) + "/comments"
	comments, err := list[comment](ctx, c, path)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(comments, func(old comment) bool {
		return strings.HasPrefix(old.Body, marker) && (old.User.Login == self.Login || self.Login == "" && strings.HasSuffix(old.User.Login, "[bot]"))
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
