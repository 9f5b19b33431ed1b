// Package api holds the operations of the API and their types, which client and server share.
package api

import (
	"fmt"
	"strings"

	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
)

// Prefix starts the path of every operation.
const Prefix = "/api/v1"

// Limits on requests. A bulk request is a part, or a batch of an import.
const (
	MaxBody     = 1 << 20
	MaxBulkBody = 64 << 20         // as sent
	MaxBulkJSON = partfile.MaxSize // once decompressed
	MaxPage     = 10_000
)

// An Op is an operation of the API. The tags of In say which of its fields go in the path and the query.
type Op[In, Out any] struct {
	ID, Method, Path, Summary string
	// Bulk marks an operation whose body may be large and compressed.
	Bulk bool
	// Repeatable marks an operation that, like a GET, does no harm if it is made twice.
	// The server starts it again if retention renumbers a suite's tests under it, so that its caller never hears of that.
	Repeatable bool
}

// op declares an operation. Its route is a method and a path below Prefix, with a space between them.
func op[In, Out any](id, route, summary string) Op[In, Out] {
	method, path, _ := strings.Cut(route, " ")
	return Op[In, Out]{ID: id, Method: method, Path: Prefix + path, Summary: summary}
}

func bulk[In, Out any](o Op[In, Out]) Op[In, Out] {
	o.Bulk = true
	return o
}

func repeatable[In, Out any](o Op[In, Out]) Op[In, Out] {
	o.Repeatable = true
	return o
}

// InSuite is in the input of every operation on one suite.
type InSuite struct {
	Suite string `path:"suite" doc:"The suite's name"`
}

// Paging is in the input of every operation that lists.
type Paging struct {
	Limit  int    `query:"limit" minimum:"0" maximum:"10000" doc:"The most items to return; 100 by default"`
	Cursor string `query:"cursor" doc:"The value of next in the page before"`
}

const defaultPageSize = 100

// Size returns how many items are asked for.
func (p *Paging) Size() int {
	if p.Limit <= 0 {
		return defaultPageSize
	}
	return p.Limit
}

// Model returns what the store is to be asked for.
func (p *Paging) Model() model.Paging { return model.Paging{Limit: p.Size(), Cursor: p.Cursor} }

// Turn asks for another page.
func (p *Paging) Turn(cursor string, limit int) {
	p.Cursor = cursor
	p.Limit = limit
}

// A Page is some of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page, if there may be one"`
}

// PageOf returns the page of a whole list that p asks for.
func PageOf[T any](all []T, p Paging) (Page[T], error) {
	var from int
	if p.Cursor != "" { // it is how many items came before
		if _, err := fmt.Sscan(p.Cursor, &from); err != nil || from < 0 {
			return Page[T]{}, refusal.ErrCursor
		}
	}

	page := Page[T]{Items: all[min(from, len(all)):]}
	if len(page.Items) > p.Size() {
		page.Items = page.Items[:p.Size()]
		page.Next = fmt.Sprint(from + p.Size())
	}
	return page, nil
}

// StoredPage returns a page that the store has read.
func StoredPage[T any](page model.Page[T], err error) (Page[T], error) {
	return Page[T](page), err
}
