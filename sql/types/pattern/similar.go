package pattern

import (
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// FromSimilar rewrites a pattern of SIMILAR TO as a regular expression. What
// stands between two escaped double quotes becomes its only group.
func FromSimilar(similar, escape string) (string, error) {
	var out strings.Builder
	out.WriteString("^(?:")
	escaped, quotes, brackets := false, 0, 0
	for i, r := range similar {
		c := string(r)
		switch {
		case escaped && c == `"` && brackets == 0:
			if quotes++; quotes > 2 {
				return "", pgerr.New(pgerr.InvalidUseOfEscapeCharacter, "SQL regular expression may not contain more than two escape-double-quote separators")
			}
			c = []string{"){1,1}?(", "){1,1}(?:"}[quotes-1]
		case escaped:
			c = `\` + c
		case c == escape:
			escaped = true
			continue
		case c == "[":
			brackets++
		case c == "]" && brackets > 0 && !strings.HasSuffix(similar[:i], "[") && !strings.HasSuffix(similar[:i], "[^"):
			brackets--
		case c == `\` || brackets == 0 && strings.Contains(".^$", c):
			c = `\` + c
		case brackets == 0 && strings.Contains("%_(", c):
			c = map[string]string{"%": ".*", "_": ".", "(": "(?:"}[c]
		}
		out.WriteString(c)
		escaped = false
	}
	return out.String() + ")$", nil
}
