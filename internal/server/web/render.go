package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:embed templates static
var files embed.FS

// parseTemplates gives each page its own set, with the shared templates.
func (s *site) parseTemplates() {
	s.templates = map[string]*template.Template{}
	shared := template.Must(template.New("").Funcs(s.funcs()).ParseFS(files, "templates/shared/*.html"))
	names, _ := fs.Glob(files, "templates/*.html") // the pattern is sound
	for _, name := range names {
		s.templates[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
}

// A view is what a template gets.
type view struct {
	*visit
	Title string
	// Tab is the section of the suite that the page is in.
	Tab  string
	News []string
	Page any
}

// render sends a page whole or not at all.
func (v *visit) render(name, title string, page any) error {
	section, _ := strings.CutPrefix(v.r.Pattern, "/suites/{suite}/")
	tab, _, _ := strings.Cut(section, "/")
	var out bytes.Buffer
	if err := v.templates[name].ExecuteTemplate(&out, "layout", view{v, title, tab, v.takeNews(), page}); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.Problem != nil {
		v.w.WriteHeader(v.Problem.Status)
	}
	_, _ = io.WriteString(v.w, legible(out.String())) // the browser may have gone
	return nil
}

// staticVersion is in the address of each static file, so that browsers can keep it for good.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "static/*")
	for _, name := range names {
		data, _ := files.ReadFile(name) // it was just listed
		sum.Write(data)
	}
	return fmt.Sprintf("%.5x", sum.Sum(nil))
})

func staticFiles() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("version") == staticVersion() {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		http.ServeFileFS(w, r, files, "static/"+path.Base(r.PathValue("file")))
	})
}
