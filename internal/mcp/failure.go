package mcp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// resultID names a result by what a filter can find, and a hash of the rest, which an uploader chose.
func resultID(s api.Sample) string {
	sum := sha256.Sum256([]byte(s.Part + "\x00" + s.Project))
	return fmt.Sprintf("%s.%d.%x", word(s.TestID), s.Time.UnixMicro(), sum[:4])
}

func (c call) result(suite api.InSuite, id string) (api.Sample, error) {
	testID, rest, _ := strings.Cut(id, ".")
	digits, _, _ := strings.Cut(rest, ".")
	micros, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !result.IsID(testID) {
		return api.Sample{}, fmt.Errorf("%.100q is not a resultId; sample_failures gives them", id)
	}
	at := time.UnixMicro(micros).UTC()
	got, err := ask(c, api.ListResults, api.ListResultsIn{
		InSuite: suite, Test: testID, Where: "testRun.time = " + at.Format(time.RFC3339Nano), Paging: api.Paging{Limit: api.MaxPage},
	})
	if err != nil {
		return api.Sample{}, err
	}
	if i := slices.IndexFunc(got.Items, func(s api.Sample) bool { return resultID(s) == id }); i >= 0 {
		return got.Items[i], nil
	}
	return api.Sample{}, errors.New("the suite has no such result, or no longer keeps its run; sample_failures gives those that it has")
}

type readFailureIn struct {
	inSuite
	ResultID string `json:"resultId" jsonschema:"From sample_failures or get_test_history"`
	Offset   uint   `json:"offset,omitempty" jsonschema:"The nextOffset of the previous answer, to go on from there"`
}

type failureText struct {
	preface
	Bytes      int `json:"bytes" jsonschema:"The size of the whole text"`
	NextOffset int `json:"nextOffset,omitzero" jsonschema:"Set if there is more. Pass it as offset"`
	Untrusted  struct {
		Text string `json:"text"`
	} `json:"untrusted"`
}

func readFailure(c call, in readFailureIn) (out failureText, _ error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	s, err := c.result(suite, in.ResultID)
	if err != nil {
		return out, err
	}
	text := clean(transcript(s.Attempts))
	if in.Offset > uint(len(text)) {
		return out, fmt.Errorf("the text has only %d bytes; leave offset out to read from its start", len(text))
	}
	from := int(in.Offset)
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from--
	}
	out.Notice, out.Bytes, out.Untrusted.Text = notice, len(text), start(text[from:], maxContent)
	if to := from + len(out.Untrusted.Text); to < len(text) {
		out.NextOffset, out.Cut = to, "The text goes on. Call again with nextOffset as offset."
	}
	return out, nil
}

func transcript(attempts []partfile.Attempt) string {
	var b strings.Builder
	for i, a := range attempts {
		fmt.Fprintf(&b, "Attempt %d: %s\n", i+1, a.Outcome)
		for _, f := range a.Failures {
			b.WriteString(f.Text() + "\n")
		}
		for _, path := range a.Attachments {
			b.WriteString("Attachment: " + path + "\n")
		}
	}
	return b.String()
}
