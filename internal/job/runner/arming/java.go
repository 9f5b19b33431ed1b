package arming

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// ShimJava is Shim for java, in each place where a wrapper such as mvnw or gradlew looks for it.
//
// Scripts find a JDK by JAVA_HOME, or by following the links of java or javac on PATH, and then use its other files.
// So the shim is in a stand-in for the JDK, whose other files are links to the real ones.
func (a *Arming) ShimJava(lines ...string) {
	a.javaLines = append(a.javaLines, lines...)
}

// writeJavaShims makes the stand-ins that are needed, and leads JAVA_HOME to one, or else the links in the folder of shims.
func (a *Arming) writeJavaShims(bin, shell, preamble string) error {
	if len(a.javaLines) == 0 {
		return nil
	}
	if home := a.Env.Get("JAVA_HOME"); home != "" {
		if !hasJava(home) {
			return nil // The wrapper will say what is wrong.
		}
		standIn := filepath.Join(a.Folder, "java-home")
		a.Set("JAVA_HOME", standIn)
		return a.writeStandIn(standIn, home, shell, preamble)
	}

	// The two programs need not be of one JDK.
	if err := a.shimOnPath("java", bin, shell, preamble); err != nil {
		return err
	}
	return a.shimOnPath("javac", bin, shell, preamble)
}

// shimOnPath puts a link among the shims that leads to java or javac in a stand-in for its JDK.
func (a *Arming) shimOnPath(name, bin, shell, preamble string) error {
	program := a.Env.Find(name)
	if program == "" {
		return nil
	}
	target, err := filepath.EvalSymlinks(program)
	if err != nil {
		return err
	}

	home := filepath.Dir(filepath.Dir(target))
	_, err = os.Stat(filepath.Join(home, "release"))
	if isJDK := err == nil && hasJava(home); !isJDK {
		// The program is a launcher, such as a version manager's, and no script can find a JDK by it.
		if name != "java" {
			return nil
		}
		shim := filepath.Join(bin, name)
		return writeScript(shim, shell, program, lookupFor(shim)+preamble, a.javaLines)
	}

	standIn := filepath.Join(a.Folder, name+"-home")
	if err := a.writeStandIn(standIn, home, shell, preamble); err != nil {
		return err
	}
	return os.Symlink(filepath.Join(standIn, "bin", name), filepath.Join(bin, name))
}

func hasJava(home string) bool {
	_, err := os.Stat(filepath.Join(home, "bin", "java"))
	return err == nil
}

// writeStandIn makes a stand-in for a JDK. Its java gets the real JAVA_HOME again.
func (a *Arming) writeStandIn(standIn, home, shell, preamble string) error {
	home = a.Repo.Abs(home)
	if err := linkAllBut(home, standIn, "bin"); err != nil {
		return err
	}
	realBin := filepath.Join(home, "bin")
	bin := filepath.Join(standIn, "bin")
	if err := linkAllBut(realBin, bin, "java", "javac"); err != nil {
		return err
	}

	restoreHome := fmt.Sprintf("[ ! \"${JAVA_HOME-}\" -ef %s ] || JAVA_HOME=%s\n",
		shellescape.Quote(standIn), shellescape.Quote(home))
	err := writeScript(filepath.Join(bin, "java"), shell, filepath.Join(realBin, "java"), restoreHome+preamble, a.javaLines)
	if err != nil {
		return err
	}

	// As a link, javac would lead a script that follows it out of the stand-in.
	javac := filepath.Join(realBin, "javac")
	if _, err := os.Stat(javac); err != nil {
		return nil //nolint:nilerr // A runtime alone has no compiler.
	}
	return writeScript(filepath.Join(bin, "javac"), shell, javac, "", nil)
}

// linkAllBut makes a folder with a link to each entry of another, except for some.
func linkAllBut(original, folder string, names ...string) error {
	entries, err := os.ReadDir(original)
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if slices.Contains(names, entry.Name()) {
			continue
		}
		if err := os.Symlink(filepath.Join(original, entry.Name()), filepath.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// HasWrapper reports whether the repository has a file with one of some names, such as mvnw, where a command is likely to use it:
// in the working directory or above it, or in one of the folders that are nearest to that directory or to the root.
func (a *Arming) HasWrapper(names ...string) bool {
	const mostFolders = 300 // Every command pays for this search, however large its repository is.
	queue := a.Repo.Upward()
	for i := 0; i < len(queue) && i < mostFolders; i++ {
		entries, _ := os.ReadDir(queue[i]) // No command could call a script in a folder that cannot be read.
		for _, entry := range entries {
			if slices.Contains(names, entry.Name()) && !entry.IsDir() {
				return true
			}
			folder := filepath.Join(queue[i], entry.Name())
			if entry.IsDir() && MayHoldProject(entry.Name()) && len(queue) < mostFolders && !slices.Contains(queue, folder) {
				queue = append(queue, folder)
			}
		}
	}
	return false
}

// MayHoldProject reports whether a folder of some name may have one of the repository's own Java projects in it.
func MayHoldProject(name string) bool {
	isGenerated := slices.Contains([]string{"node_modules", "vendor", "venv", "target", "__pycache__"}, name)
	return !isGenerated && !strings.HasPrefix(name, ".")
}
