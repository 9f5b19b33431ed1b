// Package model holds what a history knows besides its runs: suites and their settings, stored rules,
// automations and their alarms, triage notes and fixes, and who may do what. It does no I/O.
//
// The JSON names of these types are those of the database, and TestStoredNames in package store pins them.
// The API has types of its own, in package api, so that either can change without the other.
package model
