package csvhistory

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
)

// A dialect is the way in which some program has written a file.
type dialect struct {
	separator byte
	// endsLinesInCR marks a file with no line feeds, as Excel's "CSV (Macintosh)" is.
	endsLinesInCR bool
	// hasSeparatorLine means that Excel's "sep=;" comes before the header.
	hasSeparatorLine bool
}

// separators are those that a header is searched for.
const separators = ",;\t|"

// headSize is how much of a file is looked at to tell its dialect.
const headSize = 64 << 10

// separatorLine matches Excel's line, which gains quotes or empty cells when another program saves the file again.
var separatorLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^"?sep=([\t!#-~])"?[,;\t| ]*$`) })

// detectDialect tells a file's dialect from its start, which it leaves unread.
func detectDialect(text *bufio.Reader) (dialect, error) {
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return dialect{}, err
	}

	first := firstFilledLine(string(head))
	if strings.Contains(first, "\x00") {
		return dialect{}, errors.New(`it is not text, or is UTF-16 with no byte order mark; save the file as "CSV UTF-8"`)
	}

	// A quoted message may hold a line feed, whatever ends the lines. So the end of the first line decides.
	_, afterFirst, _ := bytes.Cut(head, []byte(first))
	endsInCR := bytes.HasPrefix(afterFirst, []byte("\r")) && !bytes.HasPrefix(bytes.TrimLeft(afterFirst, "\r"), []byte("\n"))

	if declared := separatorLine().FindStringSubmatch(first); declared != nil {
		return dialect{separator: declared[1][0], endsLinesInCR: endsInCR, hasSeparatorLine: true}, nil
	}
	return dialect{separator: commonestSeparator(first), endsLinesInCR: endsInCR}, nil
}

// firstFilledLine returns the first line that has more than separators, spaces and empty quotes.
func firstFilledLine(text string) string {
	for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '\r' }) {
		if strings.Trim(line, separators+` "`) != "" {
			return line
		}
	}
	return ""
}

// commonestSeparator returns the separator that a header has most of, outside quotes.
func commonestSeparator(header string) byte {
	var counts [256]int
	inQuotes := false
	for _, c := range []byte(header) {
		if c == '"' {
			inQuotes = !inQuotes
		} else if !inQuotes {
			counts[c]++
		}
	}

	commonest := separators[0]
	for _, separator := range []byte(separators) {
		if counts[separator] > counts[commonest] {
			commonest = separator
		}
	}
	return commonest
}

// A byteSwapper is a reader that gives one byte in the place of another.
type byteSwapper struct {
	source   io.Reader
	from, to byte
}

func (s byteSwapper) Read(p []byte) (int, error) {
	n, err := s.source.Read(p)
	for i, c := range p[:n] {
		if c == s.from {
			p[i] = s.to
		}
	}
	return n, err
}
