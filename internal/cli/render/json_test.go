package render_test

import (
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/model"
	"sickbay/internal/job/experiment"
)

func TestJSONRefusesTheModel(t *testing.T) {
	verification := experiment.Verification{Fix: &model.Fix{Runs: 30}}
	tests := []struct {
		name    string
		value   any
		refused bool
	}{
		{"a model's struct", model.Triage{}, true},
		{"an empty list of them", []model.Rule{}, true},
		{"a map of pointers to them", map[string]*model.Suite{}, true},
		{"a struct that holds one", verification, true},
		{"that struct's JSON form", render.NewVerification(verification), false},
		{"the API's twin", api.TriageOf(model.Triage{}), false},
		{"a twin with the model's words for roles", []api.Token{{}}, false},
	}
	for _, test := range tests {
		var out strings.Builder
		err := render.JSON(&out, test.value)
		if refused := err != nil && out.Len() == 0; refused != test.refused {
			t.Errorf("%s: got %q and the error %v", test.name, &out, err)
		}
	}
}
