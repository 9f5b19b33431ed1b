package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
)

// An element is a part of a page. Each method that looks for one ends the test unless it finds exactly one,
// so a check that something is absent cannot pass just because the place where it looks has gone.
type element struct {
	tb        testing.TB
	selection *goquery.Selection
	// path says how the element was reached, for messages.
	path string
}

// textOf returns the text of a selection, with its white space collapsed.
func textOf(selection *goquery.Selection) string {
	return strings.Join(strings.Fields(selection.Text()), " ")
}

// headlineOf returns the text of a selection without its small print.
func headlineOf(selection *goquery.Selection) string {
	clone := selection.Clone()
	clone.Find("small, .quiet").Remove()
	return textOf(clone)
}

// only returns the single one of the candidates that fits.
func (e element) only(what string, candidates *goquery.Selection, fits func(*goquery.Selection) bool) element {
	e.tb.Helper()
	found := candidates.FilterFunction(func(_ int, candidate *goquery.Selection) bool { return fits(candidate) })
	if found.Length() != 1 {
		e.tb.Fatalf("%s: found %d of %s, want 1, in: %s", e.path, found.Length(), what, e.text())
	}
	return element{tb: e.tb, selection: found, path: e.path + " > " + what}
}

// find returns the element that a CSS selector picks.
func (e element) find(selector string) element {
	e.tb.Helper()
	return e.only(selector, e.selection.Find(selector), func(*goquery.Selection) bool { return true })
}

// titled returns the element that a CSS selector picks, and that has a headline.
func (e element) titled(selector, headline string) element {
	e.tb.Helper()
	hasHeadline := func(candidate *goquery.Selection) bool { return headlineOf(candidate) == headline }
	return e.only(fmt.Sprintf("%s %q", selector, headline), e.selection.Find(selector), hasHeadline)
}

// closest returns the nearest element around this one that a CSS selector picks.
func (e element) closest(selector string) element {
	e.tb.Helper()
	return e.only("its "+selector, e.selection.Closest(selector), func(*goquery.Selection) bool { return true })
}

// section returns the section that has a heading.
func (e element) section(heading string) element {
	e.tb.Helper()
	return e.titled("h2", heading).closest("section")
}

// definition returns what a list of definitions has for a term.
func (e element) definition(term string) element {
	e.tb.Helper()
	return e.titled("dt", term).closest("div").find("dd")
}

// link returns the address of the link that has a text.
func (e element) link(text string) string {
	e.tb.Helper()
	return e.titled("a", text).attribute("href")
}

// item returns the item of a list that starts with a name in bold.
func (e element) item(name string) element {
	e.tb.Helper()
	return e.titled("li strong", name).closest("li")
}

// form returns the form that posts an action.
func (e element) form(action string) element {
	e.tb.Helper()
	return e.find(fmt.Sprintf("form:has([name=do][value=%q])", action))
}

// value returns what a form would send for a text field or a menu.
func (e element) value(name string) string {
	e.tb.Helper()
	field := e.find(fmt.Sprintf("[name=%q]", name)).selection
	if !field.Is("select") {
		return field.AttrOr("value", "")
	}

	option := field.Find("option[selected]")
	if option.Length() == 0 {
		option = field.Find("option").First()
	}
	return option.AttrOr("value", option.Text())
}

func (e element) attribute(name string) string {
	e.tb.Helper()
	value, exists := e.selection.Attr(name)
	if !exists {
		e.tb.Fatalf("%s has no attribute %s", e.path, name)
	}
	return value
}

func (e element) text() string { return textOf(e.selection) }

// note returns the element's small print.
func (e element) note() element {
	e.tb.Helper()
	return e.find("small")
}

// is checks all of the element's text, but for its small print.
func (e element) is(want string) element {
	e.tb.Helper()
	equal(e.tb, e.path, headlineOf(e.selection), want)
	return e
}

// says checks that the element's text has each of some phrases.
func (e element) says(phrases ...string) element {
	e.tb.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(e.text(), phrase) {
			e.tb.Errorf("%s: want %q in: %s", e.path, phrase, e.text())
		}
	}
	return e
}

// hides checks that a value which the test itself put in, such as a secret, is nowhere in the element's markup.
// It is not for the page's own words: once those were changed, it would pass for ever.
func (e element) hides(value string) element {
	e.tb.Helper()
	markup, err := goquery.OuterHtml(e.selection)
	if err != nil || strings.Contains(markup, value) {
		e.tb.Errorf("%s: want no %q in: %s (%v)", e.path, value, markup, err)
	}
	return e
}

// lists checks the headlines of all that a CSS selector picks, in order. With no headlines, it checks that there is none.
func (e element) lists(selector string, want ...string) element {
	e.tb.Helper()
	got := e.selection.Find(selector).Map(func(_ int, found *goquery.Selection) string { return headlineOf(found) })
	e.compare(selector, got, want)
	return e
}

// offers checks the actions that the element's forms can post, in order. With no actions, it checks that there is none.
func (e element) offers(want ...string) element {
	e.tb.Helper()
	got := e.selection.Find("form[method=post]").Map(func(_ int, form *goquery.Selection) string {
		return form.Find("[name=do]").AttrOr("value", "")
	})
	e.compare("actions", got, want)
	return e
}

func (e element) compare(what string, got, want []string) {
	e.tb.Helper()
	if !slices.Equal(got, want) {
		e.tb.Errorf("%s > %s: got %q, want %q", e.path, what, got, want)
	}
}

// row returns the row of a table whose first cell has a headline.
func (e element) row(headline string) element {
	e.tb.Helper()
	return e.titled("tbody td:first-child", headline).closest("tr")
}

// rowAt returns the row of a table at a position, from 1.
func (e element) rowAt(position int) element {
	e.tb.Helper()
	return e.find(fmt.Sprintf("tbody tr:nth-child(%d)", position))
}

// cellsUnder returns a CSS selector for the cells of a table's column.
func (e element) cellsUnder(heading string) string {
	e.tb.Helper()
	return fmt.Sprintf("tbody td:nth-child(%d)", e.titled("thead th", heading).selection.Index()+1)
}

// hasColumn checks all the cells that a table has under a heading.
func (e element) hasColumn(heading string, want ...string) element {
	e.tb.Helper()
	return e.lists(e.cellsUnder(heading), want...)
}

// cell returns the cell that a row has under a heading.
func (e element) cell(heading string) element {
	e.tb.Helper()
	cell := e.find(e.closest("table").cellsUnder(heading))
	cell.path = e.path + " > " + heading
	return cell
}

// cells are the headlines of some of a row's cells, by their headings.
type cells map[string]string

// has checks some of a row's cells.
func (e element) has(want cells) element {
	e.tb.Helper()
	for heading, headline := range want {
		e.cell(heading).is(headline)
	}
	return e
}
