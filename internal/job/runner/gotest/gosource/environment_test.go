package gosource_test

import (
	"os"
	"path/filepath"
	"testing"

	"sickbay/internal/job/runner/gotest/gosource"
)

func TestSkipOnAVariableThatAnotherPackageSets(t *testing.T) {
	const auth = `package auth
import "os"
const key = "A"
func Login() { os.Setenv(key, "1") }
func Other() { os.Setenv("B", "1") }
func (c *Client) Open() { Login() }`
	const skips = `package shop
import ("os"; "testing"; "shop/auth")
func TestA(t *testing.T) { if os.Getenv("A") == "" { t.Skip() } }
`
	for other, fixed := range map[string]bool{
		`func TestQ(t *testing.T) { auth.Login() }`:    false,
		`func TestQ(t *testing.T) { client.Open() }`:   false,
		`func TestQ(t *testing.T) { auth.Other() }`:    true,
		`func TestMain(m *testing.M) { auth.Login() }`: true,
	} {
		dir := t.TempDir()
		for name, text := range map[string]string{"auth.go": auth, "shop_test.go": skips + other} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		packages := map[string]*gosource.Package{}
		load := func(importPath string) *gosource.Package { return packages[importPath] }
		packages["shop/auth"] = gosource.Parse(dir, []string{"auth.go"}, load)
		shop := gosource.Parse(dir, []string{"shop_test.go"}, load)
		if got := shop.SkipIsFixed([]string{"TestA"}, []string{"shop_test.go:3"}); got != fixed {
			t.Errorf("fixed is %t beside %s", got, other)
		}
	}
}
