package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// repositoryFiles is the repository, from its root.
var repositoryFiles = os.DirFS("../..")

// manualPages returns the text of the README and of each page under docs, by its path from the repository's root.
func manualPages(t *testing.T) map[string]string {
	t.Helper()
	names := []string{"README.md"}
	err := fs.WalkDir(repositoryFiles, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	pages := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(repositoryFiles, name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(text)
	}
	return pages
}

var (
	// commandInManual finds "sickbay …" at the start of a code block or span, after a prompt or an example's indent,
	// or at the start of any line that has a flag. One of its two groups holds the arguments.
	commandInManual = regexp.MustCompile(
		"(?m)(?:```(?:sh)?\n|^\\$ |^  |`)sickbay ([a-z][^`#\n]*)|^sickbay ([a-z][^`#\n]* --[^`#\n]*)")

	// endOfOwnArguments finds where another program's arguments begin: after "--", or in "$(…)".
	endOfOwnArguments = regexp.MustCompile(` -- | "?\$\(`)

	subcommandWord = regexp.MustCompile(`^[a-z][a-z-]*$`)
	flagInManual   = regexp.MustCompile(`[ \[]--([a-z][\w-]*)`)
)

func TestDocsNameRealCommands(t *testing.T) {
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()

	for name, text := range manualPages(t) {
		for _, match := range commandInManual.FindAllStringSubmatch(text, -1) {
			arguments := endOfOwnArguments.Split(match[1]+match[2], 2)[0]
			cmd, rest, err := root.Find(strings.Fields(arguments))
			if err != nil {
				t.Errorf("%s: %q is no command: %v", name, arguments, err)
				continue
			}
			if cmd.HasSubCommands() && len(rest) > 0 && subcommandWord.MatchString(rest[0]) {
				t.Errorf("%s: %s has no command %q", name, cmd.CommandPath(), rest[0])
				continue
			}

			for _, flag := range flagInManual.FindAllStringSubmatch(arguments, -1) {
				if cmd.Flag(flag[1]) == nil && flag[1] != "help" {
					t.Errorf("%s: %s has no flag --%s", name, cmd.CommandPath(), flag[1])
				}
			}
		}
	}
}

var (
	// relativeLink finds a link that has no scheme. Its groups are the file, if it is another, and the anchor.
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)

	fencedBlock = regexp.MustCompile("(?ms)^```.*?^```")
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(text string) []string {
	var anchors []string
	for _, heading := range headingLine.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestDocsLinkToWhatIsThere(t *testing.T) {
	pages := manualPages(t)
	for name, text := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(text, -1) {
			target := name
			if file := link[1]; file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(repositoryFiles, target); err != nil {
				t.Errorf("%s links to %s, which is not there", name, target)
				continue
			}

			if anchor := link[2]; anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", name, anchor, target)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	pages := manualPages(t)
	_, index, found := strings.Cut(pages["README.md"], "\n## Documentation\n")
	if !found {
		t.Fatal("the README has no section called Documentation")
	}

	for name := range pages {
		if name != "README.md" && !strings.Contains(index, "]("+name+")") {
			t.Errorf("the README's table of pages lacks %s", name)
		}
	}
}
