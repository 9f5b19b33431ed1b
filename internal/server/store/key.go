package store

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"

	"github.com/natefinch/atomic"
)

// A keySource says where the key of channels' secrets is. That is never in the database.
type keySource struct {
	// given is the value of SICKBAY_SECRET_KEY. With it, the file only opens what was sealed before it was set.
	given string
	// file is the path beside an SQLite database, and empty for PostgreSQL.
	file string
}

// keyBytes is the size of a key for AES-256.
const keyBytes = 32

var errNoKey = refusal.Conflict("a channel's secrets are stored encrypted, and there is no key for that; %s", model.HowToEncrypt)

// load returns the cipher of the key, or errNoKey. It reads the file each time, so a key that is put back works at once.
func (k keySource) load() (cipher.AEAD, error) {
	if k.given == "" {
		return k.loadFile()
	}
	current, err := newCipher(k.given)
	if err != nil {
		return nil, err
	}
	if former, err := k.loadFile(); err == nil {
		return rotatedKey{AEAD: current, former: former}, nil
	}
	return current, nil
}

// A rotatedKey seals with one key, and also opens what the key before it sealed.
type rotatedKey struct {
	cipher.AEAD
	former cipher.AEAD
}

func (k rotatedKey) Open(dst, nonce, sealed, additionalData []byte) ([]byte, error) {
	if text, err := k.AEAD.Open(dst, nonce, sealed, additionalData); err == nil {
		return text, nil
	}
	return k.former.Open(dst, nonce, sealed, additionalData)
}

// loadFile returns the cipher of the key in the file, or errNoKey if there is no file.
func (k keySource) loadFile() (cipher.AEAD, error) {
	if k.file == "" {
		return nil, errNoKey
	}
	text, err := os.ReadFile(k.file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoKey
	}
	if err != nil {
		return nil, refusal.Conflict("the key of the channels' secrets cannot be read: %v", err)
	}
	key := strings.TrimSpace(string(text))
	if key == "" {
		return nil, refusal.Conflict(
			"the key of the channels' secrets is empty; put it back, or delete %s to get a new one", k.file)
	}
	return newCipher(key)
}

// makeKey returns the cipher of the key, and first makes the key's file if it is missing. It is a method of Writer
// because SQLite lets only one process write at a time, so no two can make different keys.
func (w Writer) makeKey() (cipher.AEAD, error) {
	key, err := w.keys.load()
	needsFile := errors.Is(err, errNoKey) && w.keys.file != ""
	if !needsFile {
		return key, err
	}

	random := make([]byte, keyBytes)
	_, _ = rand.Read(random) // It never fails.
	// The file appears whole and synced, and only its owner can read it.
	if err := atomic.WriteFile(w.keys.file, strings.NewReader(hex.EncodeToString(random)+"\n")); err != nil {
		return nil, refusal.Conflict("no key could be made for the channels' secrets, so set SICKBAY_SECRET_KEY: %v", err)
	}
	syncFolder(filepath.Dir(w.keys.file))
	return w.keys.load()
}

// syncFolder makes a new file's name durable before anything depends on it, on the systems that can.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// newCipher returns AES-256-GCM with random nonces, under a key that is derived from any text.
func newCipher(text string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(text), nil, "sickbay channel secrets 1", keyBytes)
	if err != nil {
		return nil, fmt.Errorf("deriving the key of the channels' secrets: %w", err)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
