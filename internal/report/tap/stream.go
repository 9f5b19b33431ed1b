package tap

import "strings"

// A stream is the top level or a subtest.
type stream struct {
	indent       int
	points       []*point
	plans        int     // how many plans it has had
	planned      int     // how many points the last plan announces
	endedSubtest *stream // a subtest that awaits the point that names it
}

// streamAt returns the stream that a line belongs to, ending and starting subtests as
// its indentation asks. Any width will do, since not every producer uses four spaces.
func (d *reader) streamAt(indent int) *stream {
	var ended *stream
	for d.innermost().indent > indent {
		// This stream ends too, so no subtest of it will get a point any more.
		s := d.innermost()
		d.setEndedSubtest(s, ended)
		d.setEndedSubtest(s, nil)
		d.open = d.open[:len(d.open)-1]
		ended = s
	}

	if d.innermost().indent < indent {
		d.open = append(d.open, &stream{indent: indent})
	}
	if ended != nil {
		d.setEndedSubtest(d.innermost(), ended)
	}
	return d.innermost()
}

func (d *reader) innermost() *stream { return d.open[len(d.open)-1] }

// setEndedSubtest makes subtest, which may be nil, the one of s that awaits its point.
// A subtest that was still waiting will never get its point, and gets one that is marked as missing.
func (d *reader) setEndedSubtest(s, subtest *stream) {
	if s.endedSubtest != nil {
		d.addPoint(&point{missing: true}, s)
	}
	s.endedSubtest = subtest
}

// addPoint appends a point to a stream, as the summary of any subtest before it.
func (d *reader) addPoint(p *point, s *stream) {
	p.subtest = s.endedSubtest
	s.endedSubtest = nil
	s.points = append(s.points, p)
	d.pointCount++
	if !p.ok {
		d.notOK++
	}
}

// closeBrace ends a subtest of the kind that follows its point, between "{" and "}".
// It reports whether there is such a subtest at this indentation.
func (d *reader) closeBrace(indent int) bool {
	for _, s := range d.open {
		if s.indent != indent || len(s.points) == 0 {
			continue
		}
		p := s.points[len(s.points)-1]
		text, opensBrace := strings.CutSuffix(p.text, "{")
		if !opensBrace || p.subtest != nil {
			continue
		}

		d.streamAt(indent) // This ends the subtest.
		p.text = strings.TrimSpace(text)
		p.subtest = s.endedSubtest
		s.endedSubtest = nil
		d.last = p
		return true
	}
	return false
}
