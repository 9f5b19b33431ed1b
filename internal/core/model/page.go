package model

// Paging asks for some of a stored list.
type Paging struct {
	// Limit is the most items to return.
	Limit int
	// Cursor is the Next of the page before, or "" for the first.
	Cursor string
}

// A Page is some of a stored list.
type Page[T any] struct {
	Items []T
	// Next is the cursor of the next page, if there may be one.
	Next string
}
