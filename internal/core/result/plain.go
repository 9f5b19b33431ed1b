package result

import "strings"

// escapes matches a terminal's colours, cursor moves, links and resets. It can match no markup, so it is safe on a whole page.
var escapes = lazyRegexp(`\x1b(\[[0-9;:?]*[A-Za-z]|\][^\x07\x1b<>"\n]*(\x07|\x1b\\)|\([AB]|c)`)

// Plain returns text without a terminal's escapes, which would come between a pattern and its match.
func Plain(text string) string {
	if strings.IndexByte(text, '\x1b') < 0 {
		return text
	}
	return escapes().ReplaceAllLiteralString(text, "")
}
