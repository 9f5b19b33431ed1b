package tap

import "strings"

// A stream is the top level or a subtest.
type stream struct {
	indent  int
	points  []*point
	plans   int     // how many there were
	planned int     // points, by the last of them
	child   *stream // a subtest that has ended, and awaits its point
}

// at returns the stream that a line belongs to, ending and starting subtests as
// its indentation asks. Any width will do, since not every producer uses four spaces.
func (d *reader) at(indent int) *stream {
	var ended *stream
	for ; d.innermost().indent > indent; d.open = d.open[:len(d.open)-1] {
		d.await(d.innermost(), ended)
		ended = d.innermost()
		d.await(ended, nil)
	}
	if d.innermost().indent < indent {
		d.open = append(d.open, &stream{indent: indent})
	}
	if ended != nil {
		d.await(d.innermost(), ended)
	}
	return d.innermost()
}

func (d *reader) innermost() *stream { return d.open[len(d.open)-1] }

// await makes child the subtest of s that awaits its point. One that was still waiting will never get it.
func (d *reader) await(s, child *stream) {
	if s.child != nil {
		d.place(&point{missing: true}, s)
	}
	s.child = child
}

// place appends a point to a stream, as the summary of any subtest before it.
func (d *reader) place(p *point, s *stream) {
	p.subtest, s.child = s.child, nil
	s.points = append(s.points, p)
	d.held++
	if !p.ok {
		d.notOK++
	}
}

// closeBrace ends a subtest of the kind that follows its point, between "{" and "}".
func (d *reader) closeBrace(indent int) bool {
	for _, s := range d.open {
		if s.indent != indent || len(s.points) == 0 {
			continue
		}
		p := s.points[len(s.points)-1]
		if text, ok := strings.CutSuffix(p.text, "{"); ok && p.subtest == nil {
			d.at(indent)
			p.text, p.subtest, s.child, d.last = strings.TrimSpace(text), s.child, nil, p
			return true
		}
	}
	return false
}
