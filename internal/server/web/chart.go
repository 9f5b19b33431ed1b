package web

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// axisSteps is how many steps each axis is divided into, at most.
const axisSteps = 4

// dayLayout is how a chart names a day.
const dayLayout = "2 Jan"

// A chart plots two lines against time. Its positions are percentages, so that it fits any width with no script.
type chart struct {
	// Summary is for those who cannot see the chart.
	Summary string
	// Xs and Ys are the ticks of the axes.
	Xs, Ys []tick
	// Lines are in the order of drawing.
	Lines []line
	// Band is the outline of the area between the lines.
	Band string
}

// A tick is a label, at a position on an axis.
type tick struct{ At, Text string }

type line struct {
	// Class is the line's class in the style sheet.
	Class string
	// Points are the positions of the dots, as an SVG polyline takes them.
	Points string
	Dots   []dot
}

// A dot is a point at its position in a chart.
type dot struct{ X, Y, Title string }

// A point is a value to plot. Its title shows when the pointer is over it.
type point struct {
	at    time.Time
	value float64
	title string
}

// Axes are what a chart spans: the days from first to last, and the values from 0 to top.
type axes struct {
	first, last time.Time
	top         float64
	// label names a value.
	label func(float64) string
}

// newChart plots a main line over a second one.
func newChart(summary string, a axes, main, second []point) *chart {
	under := a.plot("second", second)
	over := a.plot("first", main)

	// The band goes out along one line, and comes back along the other.
	wayBack := strings.Fields(over.Points)
	slices.Reverse(wayBack)

	return &chart{
		Summary: summary,
		Xs:      a.dayTicks(),
		Ys:      a.valueTicks(),
		Lines:   []line{under, over},
		Band:    under.Points + strings.Join(wayBack, " "),
	}
}

func (a axes) valueTicks() []tick {
	var ticks []tick
	for step := range axisSteps + 1 {
		value := a.top * float64(step) / axisSteps
		ticks = append(ticks, tick{At: a.y(value), Text: a.label(value)})
	}
	return ticks
}

// dayTicks counts back in whole days, so that the last day always has a tick.
func (a axes) dayTicks() []tick {
	days := int(a.last.Sub(a.first) / day)
	daysPerStep := max(1, (days+axisSteps-1)/axisSteps)

	var ticks []tick
	for offset := days; offset >= 0; offset -= daysPerStep {
		date := a.first.AddDate(0, 0, offset)
		ticks = append(ticks, tick{At: a.x(date), Text: date.Format(dayLayout)})
	}
	return ticks
}

func (a axes) plot(class string, points []point) line {
	var dots []dot
	var positions strings.Builder
	for _, p := range points {
		d := dot{X: a.x(p.at), Y: a.y(p.value), Title: p.title}
		dots = append(dots, d)
		fmt.Fprintf(&positions, "%s,%s ", d.X, d.Y)
	}
	return line{Class: class, Points: positions.String(), Dots: dots}
}

// x returns how far from the left a time is. A chart of a single day has it in the middle.
func (a axes) x(at time.Time) string {
	if !a.last.After(a.first) {
		return "50"
	}
	return fmt.Sprintf("%.2f", 100*at.Sub(a.first).Seconds()/a.last.Sub(a.first).Seconds())
}

// y returns how far from the top a value is.
func (a axes) y(value float64) string {
	return fmt.Sprintf("%.2f", 100*(1-value/a.top))
}

// roundUp returns a top for an axis that holds a value, and whose quarters are round numbers.
func roundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	for _, multiple := range []float64{1, 2, 4, 6, 8} {
		if multiple*unit >= value {
			return multiple * unit
		}
	}
	return 10 * unit
}
