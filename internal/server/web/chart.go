package web

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A chart plots values against time. Its positions are percentages, so that it fits any width with no script.
type chart struct {
	// Summary is for those who cannot see it.
	Summary string
	Xs, Ys  []tick
	Lines   []line
	// Band is the area between the first two lines.
	Band string

	from, to time.Time
	top      float64
}

type tick struct{ At, Text string }

type line struct {
	Class, Points string
	Dots          []dot
}

type dot struct{ X, Y, Title string }

type point struct {
	at    time.Time
	value float64
	title string
}

func newChart(summary string, from, to time.Time, top float64, label func(float64) string) *chart {
	c := &chart{Summary: summary, from: from, to: to, top: top}
	for i := range 5 {
		value := top * float64(i) / 4
		c.Ys = append(c.Ys, tick{c.y(value), label(value)})
	}
	days := int(to.Sub(from) / day)
	for n, step := days, max(1, (days+3)/4); n >= 0; n -= step {
		at := from.AddDate(0, 0, n)
		c.Xs = append(c.Xs, tick{c.x(at), at.Format("2 Jan")})
	}
	return c
}

func (c *chart) x(at time.Time) string {
	if !c.to.After(c.from) {
		return "50"
	}
	return fmt.Sprintf("%.2f", 100*at.Sub(c.from).Seconds()/c.to.Sub(c.from).Seconds())
}

func (c *chart) y(value float64) string { return fmt.Sprintf("%.2f", 100*(1-value/c.top)) }

func (c *chart) plot(class string, points []point) {
	l := line{Class: class}
	for _, p := range points {
		d := dot{c.x(p.at), c.y(p.value), p.title}
		l.Points, l.Dots = l.Points+d.X+","+d.Y+" ", append(l.Dots, d)
	}
	if c.Lines = append(c.Lines, l); len(c.Lines) == 2 {
		back := strings.Fields(l.Points)
		slices.Reverse(back)
		c.Band = c.Lines[0].Points + strings.Join(back, " ")
	}
}

func median[T float64 | time.Duration](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// roundUp returns a top for an axis whose quarters are round numbers.
func roundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	for _, step := range []float64{1, 2, 4, 6, 8} {
		if step*unit >= value {
			return step * unit
		}
	}
	return 10 * unit
}
