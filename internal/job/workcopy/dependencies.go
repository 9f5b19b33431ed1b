package workcopy

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/dustin/go-humanize"
)

// largestCopiedCache is the size past which a build cache is left for its tool to fill again.
const largestCopiedCache = 2 * humanize.GByte

// holdsPackages reports whether a folder's name is that of one which holds installed packages or environments.
func holdsPackages(name string) bool {
	return name == "node_modules" || name == ".tox" || name == ".nox"
}

// isInstallation reports whether a folder is a Python environment, or a project's installed gems.
func isInstallation(path string) bool {
	return endsWithAny(path, "vendor/bundle", "__pypackages__", ".pixi") ||
		exists(filepath.Join(path, "pyvenv.cfg")) || exists(filepath.Join(path, "conda-meta"))
}

// hasCacheTag reports whether a folder says of itself that it is a cache, as Cargo's target does.
func hasCacheTag(path string) bool { return exists(filepath.Join(path, "CACHEDIR.TAG")) }

// linkPackages makes a folder with a link to each package of the user's folder. What a tool then adds stays in the copy.
func (c *WorkingCopy) linkPackages(source, destination string) error {
	if err := os.Mkdir(destination, 0o755); err != nil {
		return err
	}
	children, err := os.ReadDir(source)
	if err != nil && !isOutOfReach(err) {
		return err
	}

	for _, child := range children {
		from := filepath.Join(source, child.Name())
		to := filepath.Join(destination, child.Name())
		if endsWithAny(to, packageCaches...) {
			continue
		}
		if err := c.linkPackage(from, to); err != nil && !isOutOfReach(err) {
			return err
		}
	}
	return nil
}

// linkPackage links one entry of a folder of packages. The link to a workspace's own package then leads to the copy of it.
func (c *WorkingCopy) linkPackage(source, destination string) error {
	name := filepath.Base(source)
	if isGroup := name == ".bin" || strings.HasPrefix(name, "@"); isGroup && isFolder(source) {
		return c.linkPackages(resolved(source), destination)
	}

	e, err := entryAt(name, source)
	if err != nil {
		return err
	}
	switch e.kind {
	case plainLink:
		return os.Symlink(c.linkTarget(source, e.text), destination)
	case plainFile:
		return writeFile(destination, e) // A package manager rewrites its records, which must not reach the user's.
	default:
		return os.Symlink(source, destination)
	}
}

// copyCache gives the copy a build cache of its own, which starts as the user's if that is not too large.
func (c *WorkingCopy) copyCache(ctx context.Context, cache entry) error {
	destination := filepath.Join(c.Repo.Root, cache.name)
	retarget := func(link entry) string { return c.linkTarget(link.source, link.text) }
	err := copyFolder(ctx, cache.source, destination, largestCopiedCache, retarget)
	if _, isTooLarge := errors.AsType[tooLargeError](err); isTooLarge || isOutOfReach(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return forgetCrates(destination, c.snapshot.crates())
}

// crates returns the names of the project's own Rust packages.
func (s *TreeSnapshot) crates() []string {
	var names []string
	for _, e := range s.entries {
		if e.kind != plainFile || filepath.Base(e.name) != "Cargo.toml" {
			continue
		}
		var manifest struct{ Package struct{ Name string } }
		if _, err := toml.DecodeFile(e.source, &manifest); err == nil {
			names = append(names, manifest.Package.Name)
		}
	}
	return names
}

// forgetCrates has Cargo build some crates again, if a cache is Cargo's. It would take what it has for fresh,
// though that may be other code, and has the user's folder compiled in as CARGO_MANIFEST_DIR.
func forgetCrates(cache string, crates []string) error {
	if len(crates) == 0 {
		return nil
	}
	return filepath.WalkDir(cache, func(path string, found os.DirEntry, err error) error {
		if err != nil || !found.IsDir() || filepath.Base(filepath.Dir(path)) != ".fingerprint" {
			return err
		}
		// The folder's name is the crate's, a hyphen and a hash.
		crate := found.Name()[:max(strings.LastIndex(found.Name(), "-"), 0)]
		if slices.Contains(crates, crate) {
			if err := removeTree(path); err != nil {
				return err
			}
		}
		return filepath.SkipDir
	})
}
