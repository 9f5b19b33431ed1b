package mcp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// resultID returns an ID of the form TEST.MICROS.HASH. A filter can find the test and the time.
// The part and the project are hashed, since an uploader chose their names.
func resultID(s api.Sample) string {
	sum := sha256.Sum256([]byte(s.Part + "\x00" + s.Project))
	return fmt.Sprintf("%s.%d.%x", plainOrInvalid(s.TestID), s.Time.UnixMicro(), sum[:4])
}

// parseResultID returns the test and the time that are in a result's ID.
func parseResultID(id string) (testID string, at time.Time, err error) {
	testID, rest, _ := strings.Cut(id, ".")
	digits, _, _ := strings.Cut(rest, ".")
	micros, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !result.IsID(testID) {
		return "", time.Time{}, fmt.Errorf("%.100q is not a resultId; sample_failures gives them", id)
	}
	return testID, time.UnixMicro(micros).UTC(), nil
}

// findResult returns the result that has an ID.
func (c call) findResult(suite api.InSuite, id string) (api.Sample, error) {
	testID, at, err := parseResultID(id)
	if err != nil {
		return api.Sample{}, err
	}
	candidates, err := callAPI(c, api.ListResults, api.ListResultsIn{
		InSuite: suite,
		Test:    testID,
		Where:   "testRun.time = " + at.Format(time.RFC3339Nano),
		Paging:  api.Paging{Limit: api.MaxPage},
	})
	if err != nil {
		return api.Sample{}, err
	}

	for _, candidate := range candidates.Items {
		if resultID(candidate) == id {
			return candidate, nil
		}
	}
	return api.Sample{}, errors.New(
		"the suite has no such result, or no longer keeps its run; sample_failures gives those that it has")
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

// readFailure answers with as much of a result's transcript as fits, from an offset on.
func readFailure(c call, in readFailureIn) (failureText, error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return failureText{}, err
	}
	found, err := c.findResult(suite, in.ResultID)
	if err != nil {
		return failureText{}, err
	}
	text := clean(transcript(found.Attempts))
	if in.Offset > uint(len(text)) {
		return failureText{}, fmt.Errorf("the text has only %d bytes; leave offset out to read from its start", len(text))
	}

	// An offset that the agent made up may be in the middle of a character.
	start := int(in.Offset)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start--
	}
	piece := prefixWithin(text[start:], maxContent)

	out := failureText{preface: preface{Notice: untrustedNotice}, Bytes: len(text)}
	out.Untrusted.Text = piece
	if end := start + len(piece); end < len(text) {
		out.NextOffset = end
		out.Cut = "The text goes on. Call again with nextOffset as offset."
	}
	return out, nil
}

// transcript returns all that a result's attempts reported, as one text.
func transcript(attempts []partfile.Attempt) string {
	var text strings.Builder
	for i, attempt := range attempts {
		fmt.Fprintf(&text, "Attempt %d: %s\n", i+1, attempt.Outcome)
		for _, failure := range attempt.Failures {
			text.WriteString(failure.Text() + "\n")
		}
		for _, path := range attempt.Attachments {
			text.WriteString("Attachment: " + path + "\n")
		}
	}
	return text.String()
}
