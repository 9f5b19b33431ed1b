package model

import (
	"crypto/rand"
	"encoding/hex"
)

// NewID returns a random ID that starts with prefix.
func NewID(prefix string, bytes int) string {
	random := make([]byte, bytes)
	_, _ = rand.Read(random) // it never fails
	return prefix + hex.EncodeToString(random)
}
