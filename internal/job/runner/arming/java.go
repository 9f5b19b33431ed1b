package arming

import (
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
)

// ShimJava is Shim for java, which wrappers such as mvnw and gradlew look for under JAVA_HOME, if that is set.
// So that variable then names a stand-in, whose files are links to the real ones, but for the shim.
func (a *Arming) ShimJava(lines ...string) {
	if a.Env.Get("JAVA_HOME") == "" {
		a.Shim("java", lines...)
		return
	}
	a.javaLines = append(a.javaLines, lines...)
}

// writeJavaHome makes the stand-in for JAVA_HOME, if one is needed. The shim gives java the real one again.
func (a *Arming) writeJavaHome(shell, preamble string) error {
	home := a.Env.Get("JAVA_HOME")
	java := filepath.Join(home, "bin", "java")
	if _, err := os.Stat(java); err != nil || len(a.javaLines) == 0 {
		return nil //nolint:nilerr // The wrapper will say what is wrong with a JAVA_HOME that has no java.
	}

	standIn := filepath.Join(a.Folder, "java-home")
	if err := linkAllBut("bin", home, standIn); err != nil {
		return err
	}
	if err := linkAllBut("java", filepath.Join(home, "bin"), filepath.Join(standIn, "bin")); err != nil {
		return err
	}
	preamble = "export JAVA_HOME=" + shellescape.Quote(home) + "\n" + preamble
	if err := writeScript(filepath.Join(standIn, "bin", "java"), shell, java, preamble, a.javaLines); err != nil {
		return err
	}
	a.Set("JAVA_HOME", standIn)
	return nil
}

// linkAllBut makes a folder with a link to each entry of another, except for one.
func linkAllBut(name, original, folder string) error {
	entries, err := os.ReadDir(original)
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == name {
			continue
		}
		if err := os.Symlink(filepath.Join(original, entry.Name()), filepath.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
