package parse

import (
	"strconv"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/types"
)

// FoldIdentifier lowers an unquoted name, which affects only ASCII letters.
func FoldIdentifier(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

const space = " \t\r\n\f"

// SplitNames reads identifiers, quoted or not, between separators, as in the
// text of a regclass or of search_path.
func SplitNames(text string, separator byte) (names []string, ok bool) {
	text = strings.Trim(text, space)
	for text != "" {
		name, rest, ok := cutName(text, separator)
		if !ok {
			return nil, false
		}
		names = append(names, types.Clip(name, types.MaxNameLen))
		rest = strings.TrimLeft(rest, space)
		if rest == "" {
			break
		}
		if rest[0] != separator || len(rest) == 1 {
			return nil, false
		}
		text = strings.TrimLeft(rest[1:], space)
	}
	return names, true
}

// cutName reads the identifier that text starts with.
func cutName(text string, separator byte) (name, rest string, ok bool) {
	if text[0] != '"' {
		end := strings.IndexAny(text+" ", space+string(separator))
		return FoldIdentifier(text[:end]), text[end:], end > 0
	}
	// "a""b" reads as two quoted pieces, with a quote between them.
	var pieces []string
	for strings.HasPrefix(text, `"`) {
		piece, after, closed := strings.Cut(text[1:], `"`)
		if !closed {
			return "", "", false
		}
		pieces = append(pieces, piece)
		text = after
	}
	return strings.Join(pieces, `"`), text, true
}

// Keywords returns the kind of each of the grammar's keywords.
var Keywords = sync.OnceValue(func() map[string]pg.KeywordKind {
	var words strings.Builder
	for name := range pg.Token_value {
		words.WriteString(strings.ToLower(strings.TrimSuffix(name, "_P")) + " ")
	}
	kinds := map[string]pg.KeywordKind{}
	tokens, _ := Tokens(words.String()) // plain words cannot fail
	for _, t := range tokens {
		if t.KeywordKind != pg.KeywordKind_NO_KEYWORD {
			kinds[words.String()[t.Start:t.End]] = t.KeywordKind
		}
	}
	return kinds
})

// Quote returns a name as SQL must spell it.
func Quote(name string) string {
	plain := name != "" && Keywords()[name] <= pg.KeywordKind_UNRESERVED_KEYWORD
	for i, c := range []byte(name) {
		plain = plain && ('a' <= c && c <= 'z' || c == '_' || i > 0 && '0' <= c && c <= '9')
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteAlways quotes a name whatever it is, for another server, which has keywords of its own.
func QuoteAlways(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteLiteral returns text as a string constant.
func QuoteLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Strings returns the values of a list of String nodes, such as a qualified name.
func Strings(list []*pg.Node) []string {
	values := make([]string, len(list))
	for i, n := range list {
		values[i] = n.GetString_().GetSval()
	}
	return values
}

// ParamName returns a parameter as it is written, such as $1.
func ParamName(number int32) string { return "$" + strconv.Itoa(int(number)) }
