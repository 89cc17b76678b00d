package xmldoc

import (
	"cmp"
	"regexp"
	"strings"
)

// Declaration is what <?xml ...?> says, but for the encoding, which is always the database's. A part that is not given is empty.
type Declaration struct{ Version, Standalone string }

var declarationSyntax = regexp.MustCompile(
	`^<\?xml\s+version\s*=\s*("[^"]*"|'[^']*')(?:\s+encoding\s*=\s*(?:"[^"]*"|'[^']*'))?(?:\s+standalone\s*=\s*("yes"|"no"|'yes'|'no'))?\s*\?>`)

// CutDeclaration splits text into its declaration, if it has one, and the rest.
func CutDeclaration(text string) (d Declaration, body string) {
	if !strings.HasPrefix(text, "<?xml") {
		return d, text
	}
	parts := declarationSyntax.FindStringSubmatch(text)
	if parts == nil {
		return d, text
	}
	return Declaration{strings.Trim(parts[1], `"'`), strings.Trim(parts[2], `"'`)}, text[len(parts[0]):]
}

// String returns the declaration, or nothing if it says only what goes without saying.
func (d Declaration) String() string {
	version := cmp.Or(d.Version, "1.0")
	switch {
	case d.Standalone != "":
		return `<?xml version="` + version + `" standalone="` + d.Standalone + `"?>`
	case version != "1.0":
		return `<?xml version="` + version + `"?>`
	}
	return ""
}

// AppendOutput appends a value as clients see it.
func AppendOutput(dst []byte, text string) []byte {
	d, body := CutDeclaration(text)
	if d.String() == "" {
		body = strings.TrimPrefix(body, "\n")
	}
	return append(append(dst, d.String()...), body...)
}
