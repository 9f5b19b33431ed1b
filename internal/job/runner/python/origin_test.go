package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const originTests = `
import subprocess, sys, unittest

CHECK = """
import by_path, by_finder.inner, by_link, dependency
assert by_path.PLACE == by_finder.inner.PLACE == by_link.PLACE == "copy"
assert dependency.PLACE == "checkout"
try:
    import only_in_checkout
except ImportError:
    pass
else:
    assert False
"""

class Places(unittest.TestCase):
    def test_this_process(self):
        exec(CHECK, {})

    def test_child(self):
        subprocess.run([sys.executable, "-c", CHECK], check=True)
`

// editableFinder maps a name to a folder, as the finders of setuptools and of Hatch do.
const editableFinder = `
import importlib.util, os, sys

class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name == "by_finder":
            checkout = os.path.dirname(sys.prefix)
            return importlib.util.spec_from_file_location(name, os.path.join(checkout, "lib", "__init__.py"))

sys.meta_path.append(Finder)
`

func TestAnEditableInstallLoadsTheCopy(t *testing.T) {
	t.Parallel()
	tools := installed(t, "venv-older")
	code := func(place string) map[string]string {
		text := "PLACE = '" + place + "'\n"
		return map[string]string{
			"src/by_path.py": text, "lib/__init__.py": "", "lib/inner.py": text, "by/link.py": text,
			".venv/src/dependency.py": text, "test_places.py": originTests,
		}
	}
	origin := folderWith(t, code("checkout"))
	environment := filepath.Join(origin, ".venv")
	check(t, exec.CommandContext(t.Context(), filepath.Join(tools, "bin", "python"), "-m", "venv", "--without-pip", environment).Run())
	packagesOf := func(environment string) string {
		found, err := filepath.Glob(filepath.Join(environment, "lib", "*", "site-packages"))
		check(t, err)
		return found[0]
	}
	packages := packagesOf(environment)
	writeFiles(t, packages, map[string]string{
		"editable_finder.py": editableFinder,
		"editable.pth":       origin + "/src\n" + environment + "/src\nimport editable_finder\n" + packagesOf(tools) + "\n",
	})
	writeFiles(t, origin, map[string]string{"by/new.py": ""})
	check(t, os.Symlink(filepath.Join(origin, "by", "link.py"), filepath.Join(packages, "by_link.py")))
	check(t, os.Symlink(filepath.Join(origin, "by", "new.py"), filepath.Join(packages, "only_in_checkout.py")))

	for _, module := range []string{"pytest", "unittest"} {
		p := newProject(t, code("copy"), filepath.Join(environment, "bin", "python"), "-m", module)
		p.spec.Origin = origin
		p.passes("test_places.py::Places::test_this_process", "test_places.py::Places::test_child")
	}
}
