package web

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"

	"github.com/danielgtaylor/huma/v2"
)

const (
	day      = 24 * time.Hour
	pageSize = 50
)

var everything = api.Paging{Limit: math.MaxInt32}

// check holds a form to the schema that the API holds the same body to.
func check(body any) error {
	var plain any
	data, err := jsoncodec.Marshal(body)
	if err = cmp.Or(err, jsoncodec.Unmarshal(data, &plain)); err != nil {
		return err
	}
	for _, fault := range huma.NewModelValidator().Validate(reflect.TypeOf(body), plain) {
		if detail, ok := errors.AsType[*huma.ErrorDetail](fault); ok {
			return refusal.Invalid("the field %s is not right: %s", detail.Location, detail.Message)
		}
	}
	return nil
}

// choice returns a field that must be one of some words. The first is the default.
func (v *visit) choice(name string, words ...string) (string, error) {
	word := cmp.Or(v.Field(name), words[0])
	if !slices.Contains(words, word) {
		return "", refusal.Invalid("%s is one of %s, and not %.40q", name, strings.Trim(strings.Join(words, ", "), ", "), word)
	}
	return word, nil
}

const localLayout = "2006-01-02T15:04"

// expiry reads the field endsAt, which is in the viewer's zone if the page's script has said which that is.
func (v *visit) expiry() (time.Time, error) {
	if v.Field("endsAt") == "" {
		return time.Time{}, nil
	}
	minutes, zoneErr := strconv.Atoi(cmp.Or(v.Field("offset"), "0"))
	t, err := time.ParseInLocation(localLayout, v.Field("endsAt"), time.FixedZone("", 60*minutes))
	if cmp.Or(err, zoneErr) != nil {
		return t, refusal.Invalid("the expiry %.40q is not a date with a time", v.Field("endsAt"))
	} else if t = t.UTC(); t.IsZero() || t.Year() < 1 || t.Year() > 9999 { // the one would mean never, and JSON cannot hold the others
		return time.Time{}, refusal.Invalid("the expiry %.40q is out of range", v.Field("endsAt"))
	}
	return t, nil
}

// Expiry returns the value for that field, in UTC: what was typed, or else a time so many days off.
// One that could not be read must not come back empty, which means never.
func (v *visit) Expiry(days int) string {
	t := v.now().UTC().AddDate(0, 0, days)
	if typed, err := v.expiry(); v.r.PostForm.Has("endsAt") && v.Problem != nil && err == nil {
		t = typed
	}
	if t.IsZero() {
		return ""
	}
	return t.Format(localLayout)
}

func (v *visit) terms() (model.Terms, error) {
	end, err := v.expiry()
	return model.Terms{Reason: v.Field("reason"), Owner: v.Field("owner"), Issue: v.Field("issue"), EndsAt: end}, err
}

// A listing is one page of a list.
type listing[T any] struct {
	Items []T
	// From and To count from 1. They and Total are known only of a whole list.
	From, To, Total int
	Previous, Next  string
}

func pageOf[T any](v *visit, all []T) (listing[T], error) {
	page, err := api.PageOf(all, v.paging())
	l := listing[T]{Items: page.Items, Total: len(all), Next: v.nextPage(page.Next)}
	from, _ := strconv.Atoi(v.Field("cursor")) // which PageOf has checked
	if l.From, l.To = from+1, from+len(page.Items); from > 0 {
		l.Previous = v.Here("cursor", strconv.Itoa(max(0, min(from, len(all))-pageSize)))
	}
	return l, err
}

// streamed returns a page of a list that can only be read onward.
func streamed[T any](v *visit, page api.Page[T]) listing[T] {
	l := listing[T]{Items: page.Items, Next: v.nextPage(page.Next)}
	if v.Field("cursor") != "" {
		l.Previous = v.Here()
	}
	return l
}

func (v *visit) paging() api.Paging { return api.Paging{Limit: pageSize, Cursor: v.Field("cursor")} }

func (v *visit) nextPage(cursor string) string {
	if cursor == "" {
		return ""
	}
	return v.Here("cursor", cursor)
}

// searcher returns a test of whether some texts have all the words of the field q, in any case.
func (v *visit) searcher() func(texts ...string) bool {
	words := strings.Fields(strings.ToLower(v.Field("q")))
	return func(texts ...string) bool {
		if len(words) == 0 {
			return true
		}
		text := strings.ToLower(strings.Join(texts, "\n"))
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
}
