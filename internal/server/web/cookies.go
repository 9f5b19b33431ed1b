package web

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strings"
	"time"
)

const (
	sessionCookie = "sickbay-session"
	flowCookie    = "sickbay-sign-in"
	newsCookie    = "sickbay-news"
)

// secure reports whether the browser uses TLS. A proxy's word is safe to take, since it can only make cookies stricter.
func (v *visit) secure() bool {
	return v.r.TLS != nil || strings.HasPrefix(v.PublicURL, "https:") || strings.HasPrefix(v.r.Header.Get("X-Forwarded-Proto"), "https")
}

func (v *visit) cookieName(name string) string {
	if v.secure() {
		return "__Host-" + name // which no other host of the domain can set
	}
	return name
}

func (v *visit) cookie(name string) string {
	c, err := v.r.Cookie(v.cookieName(name))
	if err != nil {
		return ""
	}
	value, _ := base64.RawURLEncoding.DecodeString(c.Value)
	return string(value)
}

func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(name), Value: base64.RawURLEncoding.EncodeToString([]byte(value)), MaxAge: int(life.Seconds()),
		Path: "/", HttpOnly: true, Secure: v.secure(), SameSite: http.SameSiteLaxMode,
	})
}

// takeCookie returns a cookie's value, and deletes it.
func (v *visit) takeCookie(name string) string {
	value := v.cookie(name)
	if value != "" {
		v.setCookie(name, "", -time.Second)
	}
	return value
}

// CSRF returns what the session's forms must carry.
func (v *visit) CSRF() string {
	sum := sha256.Sum256([]byte("form " + v.session))
	return hex.EncodeToString(sum[:])
}

func (v *visit) setNews(lines []string) {
	const most = 2500 // a browser drops a cookie of 4 KB
	text := strings.Join(lines, "\x00")
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	v.setCookie(newsCookie, text, time.Minute)
}

func (v *visit) takeNews() []string {
	return strings.FieldsFunc(v.takeCookie(newsCookie), func(c rune) bool { return c == 0 })
}
