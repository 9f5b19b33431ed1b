package web

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

// Field returns a value of the form that was sent, or else of the query.
func (v *visit) Field(name string) string {
	return strings.TrimSpace(v.r.FormValue(name))
}

// Posted reports whether the page is being shown again for a refused action, whose form then gets back what was typed.
func (v *visit) Posted(action string) bool {
	return v.Problem != nil && v.r.PostFormValue("do") == action
}

// check holds a form to the schema that the API holds the same body to.
func check(body any) error {
	// The validator reads plain maps and slices, as decoding a request would give it.
	data, err := jsoncodec.Marshal(body)
	if err != nil {
		return err
	}
	var plain any
	if err := jsoncodec.Unmarshal(data, &plain); err != nil {
		return err
	}

	for _, fault := range huma.NewModelValidator().Validate(reflect.TypeOf(body), plain) {
		if detail, ok := errors.AsType[*huma.ErrorDetail](fault); ok {
			return refusal.Invalid("the field %s is not right: %s", detail.Location, detail.Message)
		}
	}
	return nil
}

// choice returns a field that must be one of some words. The first word is the default, and may be empty.
func (v *visit) choice(name string, words ...string) (string, error) {
	word := cmp.Or(v.Field(name), words[0])
	if !slices.Contains(words, word) {
		listed := strings.TrimPrefix(strings.Join(words, ", "), ", ")
		return "", refusal.Invalid("%s is one of %s, and not %.40q", name, listed, word)
	}
	return word, nil
}

// searcher returns a test of whether some texts have all the words of the field q, in any case.
func (v *visit) searcher() func(texts ...string) bool {
	return model.KeywordsOf(v.Field("q")).AreIn
}

// terms reads the fields in which a person says why a rule is made, who owns it, and when it ends.
func (v *visit) terms() (model.Terms, error) {
	end, err := v.expiry()
	if err != nil {
		return model.Terms{}, err
	}
	return model.Terms{Reason: v.Field("reason"), Owner: v.Field("owner"), Issue: v.Field("issue"), EndsAt: end}, nil
}

// localLayout is the form of an input of the type datetime-local.
const localLayout = "2006-01-02T15:04"

// expiry reads the field endsAt, and returns the zero time if that is empty, which means never.
// The field is in UTC, unless the page's script has put the viewer's zone into the field offset, in minutes.
func (v *visit) expiry() (time.Time, error) {
	typed := v.Field("endsAt")
	if typed == "" {
		return time.Time{}, nil
	}

	unreadable := refusal.Invalid("the expiry %.40q is not a date with a time", typed)
	minutes, err := strconv.Atoi(cmp.Or(v.Field("offset"), "0"))
	if err != nil {
		return time.Time{}, unreadable
	}
	const secondsPerMinute = 60
	local, err := time.ParseInLocation(localLayout, typed, time.FixedZone("", minutes*secondsPerMinute))
	if err != nil {
		return time.Time{}, unreadable
	}

	end := local.UTC()
	meansNever := end.IsZero()
	fitsJSON := end.Year() >= 1 && end.Year() <= 9999
	if meansNever || !fitsJSON {
		return time.Time{}, refusal.Invalid("the expiry %.40q is out of range", typed)
	}
	return end, nil
}

// Expiry returns the value to show in the field endsAt, in UTC: what a refused form had, or else a time so many days off.
// An expiry that could not be read must not come back empty, since that means never.
func (v *visit) Expiry(days int) string {
	offered := v.now().UTC().AddDate(0, 0, days).Format(localLayout)
	wasTyped := v.Problem != nil && v.r.PostForm.Has("endsAt")
	if !wasTyped {
		return offered
	}

	typed, err := v.expiry()
	if err != nil {
		return offered
	}
	if typed.IsZero() {
		return ""
	}
	return typed.Format(localLayout)
}
