package textsearch

import (
	"strings"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// ParserOID is that of the one parser, whose name is default.
const ParserOID = 3722

// The functions that show what the parser and the dictionaries do.
func init() {
	const (
		tokens     = ", text -> tokid int4, token text"
		tokenTypes = " -> tokid int4, alias text, description text"
	)
	kernel.Register(topic,
		fn("ts_parse", "The tokens of a text.", "ts_parse('default', 'a@b.org')", "(4,a@b.org)", kernel.F1("text"+tokens, parse), kernel.F1("oid"+tokens, parse)),
		fn("ts_token_type", "The kinds of token.", "count(*) FROM ts_token_type('default')", "23",
			kernel.F1("text"+tokenTypes, listKinds), kernel.F1("oid"+tokenTypes, listKinds)),
		fn("ts_lexize", "What a dictionary makes of a word: nothing, if it is a stop word.", "ts_lexize('english_stem', 'stars')", "{star}",
			kernel.F2("regdictionary, text -> text[]", func(oid int64, word string) types.Value {
				return lexemeArray(dictionaries()[languageOf(tsearch.Dictionaries, oid)].lexeme(word))
			})),
		fn("ts_debug", "Each token of a text, with its kind, dictionary and lexemes.", "lexemes FROM ts_debug('english', 'Rats')", "{rat}",
			configured("text -> alias text, description text, token text, dictionaries regdictionary[], dictionary regdictionary, lexemes text[]", debug)...),
	)
}

func checkParser(r *row) {
	wrongOID := r.Args[0].Is(types.Oid) && r.Int(0) != ParserOID
	wrongName := r.Args[0].Is(types.Text) && strings.TrimPrefix(r.Text(0), "pg_catalog.") != "default"
	if wrongOID || wrongName {
		panic(pgerr.New(pgerr.UndefinedObject, `text search parser "%s" does not exist`, r.Args[0].Print(nil, r.Value(0), r.Format())))
	}
}

func parse(r *row) kernel.Set {
	checkParser(r)
	var rows []types.Value
	for _, t := range tokenize(r.Ctx, r.Text(1)) {
		rows = append(rows, r.Record(types.IntValue(int64(t.kind)), types.TextValue(t.text)))
	}
	return kernel.SetOf(rows)
}

func listKinds(r *row) kernel.Set {
	checkParser(r)
	var rows []types.Value
	for k := asciiWord; k <= entity; k++ {
		rows = append(rows, r.Record(types.IntValue(int64(k)), types.TextValue(kinds[k].alias), types.TextValue(kinds[k].description)))
	}
	return kernel.SetOf(rows)
}

func lexemeArray(lexeme string) types.Value {
	if lexeme == "" {
		return types.ArrayValue(types.Text)
	}
	return types.ArrayValue(types.Text, types.TextValue(lexeme))
}

func debug(c Config, r *row, at int) kernel.Set {
	var rows []types.Value
	c.eachToken(r.Text(at), func(t token, _ int, lexeme string) {
		tried, dictionary, lexemes := types.ArrayValue(types.Regdictionary), types.Null, types.Null
		if t.kind.isIndexed() {
			dictionary = types.IntValue(c.dictionaryFor(t.kind).oid)
			tried, lexemes = types.ArrayValue(types.Regdictionary, dictionary), lexemeArray(lexeme)
		}
		kind := kinds[t.kind]
		rows = append(rows, r.Record(types.TextValue(kind.alias), types.TextValue(kind.description), types.TextValue(t.text), tried, dictionary, lexemes))
	})
	return kernel.SetOf(rows)
}
