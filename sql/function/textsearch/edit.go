package textsearch

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// The functions that take vectors and queries apart, and put them together.
func init() {
	const cats = "'fat:2,4 cat:3A'::tsvector"
	kernel.Register(topic,
		fn("||", "One vector after another, or OR of two queries.", cats+" || 'rat:1'", "'cat':3A 'fat':2,4 'rat':5",
			kernel.F3("tsvector, tsvector -> tsvector", concatenate), joiner(tsearch.Or)),
		fn("&&", "AND of two queries.", "'a | b'::tsquery && 'c'", "( 'a' | 'b' ) & 'c'", joiner(tsearch.And)),
		fn("<->", "One query right after another.", "'a'::tsquery <-> 'b'", "'a' <-> 'b'", joiner(tsearch.Phrase)),
		fn("tsquery_phrase", "One query at a distance after another.", "tsquery_phrase('a', 'b', 3)", "'a' <3> 'b'", joiner(tsearch.Phrase),
			kernel.F4("tsquery, tsquery, int4 -> tsquery", func(dst buf, a, b []byte, distance int64) buf {
				tsearch.CheckDistance(int(distance))
				return tsearch.Join(tsearch.Phrase, int(distance), tsearch.DecodeQuery(a), tsearch.DecodeQuery(b)).Append(dst)
			})),
		fn("!!", "NOT of a query.", "!! 'a'::tsquery", "!'a'",
			kernel.F2("tsquery -> tsquery", func(dst buf, q []byte) buf { return tsearch.Negate(tsearch.DecodeQuery(q)).Append(dst) })),
		fn("@>", "Whether a query has all the words of another.", "'a & b'::tsquery @> 'b'", "t", kernel.F2("tsquery, tsquery -> bool", hasWordsOf)),
		fn("<@", "Whether all of a query's words are in another.", "'a & b'::tsquery <@ 'b'", "f",
			kernel.F2("tsquery, tsquery -> bool", func(a, b []byte) bool { return hasWordsOf(b, a) })),
		fn("numnode", "The number of a query's words and operators.", "numnode('a & !b')", "4",
			kernel.F1("tsquery -> int4", func(q []byte) int { return tsearch.DecodeQuery(q).Size() })),
		fn("querytree", "The part of a query that narrows a search, or T.", "querytree('a & !b')", "'a'", kernel.F2("tsquery -> text", queryTree)),
		fn("length", "The number of lexemes.", "length("+cats+")", "2", kernel.F1("tsvector -> int4", func(v []byte) int { return len(tsearch.DecodeVector(v)) })),
		fn("strip", "Drops positions and weights.", "strip("+cats+")", "'cat' 'fat'", editor("tsvector", strip)),
		fn("setweight", "Gives a weight to all lexemes, or to some.", "setweight("+cats+", 'B', '{fat}')", "'cat':3A 'fat':2B,4B",
			editor("tsvector, char", setWeight), editor("tsvector, char, text[]", setWeight)),
		fn("ts_delete", "Drops one lexeme, or several.", "ts_delete("+cats+", 'fat')", "'cat':3A", editor("tsvector, text", deleteWords), editor("tsvector, text[]", deleteWords)),
		fn("ts_filter", "Keeps the occurrences with some weights.", "ts_filter("+cats+", '{a}')", "'cat':3A", editor("tsvector, char[]", filterWeights)),
		fn("tsvector_to_array", "The lexemes as an array.", "tsvector_to_array("+cats+")", "{cat,fat}", kernel.F1("tsvector -> text[]", toArray)),
		fn("array_to_tsvector", "The vector of some lexemes.", "array_to_tsvector('{fat,cat}')", "'cat' 'fat'", kernel.F2("text[] -> tsvector", fromArray)),
		fn("unnest", "A row for each lexeme.", "unnest("+cats+")", `(cat,{3},{A}); (fat,"{2,4}","{D,D}")`,
			kernel.F2("tsvector -> lexeme text, positions int2[], weights text[]", unnest)),
	)
}

func joiner(op tsearch.Op) function.Overload {
	return kernel.F3("tsquery, tsquery -> tsquery", func(dst buf, a, b []byte) buf {
		return tsearch.Join(op, 1, tsearch.DecodeQuery(a), tsearch.DecodeQuery(b)).Append(dst)
	})
}

func hasWordsOf(a, b []byte) bool {
	words := map[string]bool{}
	for _, operand := range tsearch.DecodeQuery(a).Operands() {
		words[operand.Word] = true
	}
	return !slices.ContainsFunc(tsearch.DecodeQuery(b).Operands(), func(operand *query) bool { return !words[operand.Word] })
}

func queryTree(dst buf, encoded []byte) buf {
	q := tsearch.DecodeQuery(encoded)
	if q != nil && indexable(q) == nil {
		return append(dst, 'T')
	}
	return indexable(q).AppendText(dst)
}

func concatenate(dst buf, first, second []byte) buf {
	a, b := tsearch.DecodeVector(first), tsearch.DecodeVector(second)
	last := 0
	for _, l := range a {
		for _, p := range l.Positions {
			last = max(last, p.Place())
		}
	}
	for _, l := range b {
		for i, p := range l.Positions {
			l.Positions[i] = tsearch.At(last+p.Place(), p.Weight())
		}
	}
	return tsearch.NewVector(append(a, b...)).Append(dst)
}

// editor lifts a function that changes its first argument in place.
func editor(args string, edit func(*row, tsearch.Vector) tsearch.Vector) function.Overload {
	return kernel.F2(args+" -> tsvector", func(dst buf, r *row) buf { return edit(r, tsearch.DecodeVector(r.Bytes(0))).Append(dst) })
}

func strip(_ *row, v tsearch.Vector) tsearch.Vector {
	for i := range v {
		v[i].Positions = nil
	}
	return v
}

// wordsAt returns an argument that is a word, or an array of them.
func wordsAt(r *row, arg int) map[string]bool {
	if !r.Args[arg].IsArray() {
		return map[string]bool{r.Text(arg): true}
	}
	words := map[string]bool{}
	for _, v := range r.Array(arg).Elems {
		words[string(v.Bytes)] = true
	}
	return words
}

func weightOf(letter types.Value) tsearch.Weight {
	if letter.Null {
		panic(pgerr.New(pgerr.NullValueNotAllowed, "weight array may not contain nulls"))
	}
	weight, ok := tsearch.ParseWeight(byte(letter.Word))
	if !ok {
		panic(pgerr.New(pgerr.InvalidParameterValue, "unrecognized weight: %q", rune(byte(letter.Word))))
	}
	return weight
}

func setWeight(r *row, v tsearch.Vector) tsearch.Vector {
	weight := weightOf(r.Value(1))
	var only map[string]bool
	if len(r.Args) > 2 {
		only = wordsAt(r, 2)
	}
	for _, l := range v {
		if only != nil && !only[l.Word] {
			continue
		}
		for i, p := range l.Positions {
			l.Positions[i] = tsearch.At(p.Place(), weight)
		}
	}
	return v
}

func deleteWords(r *row, v tsearch.Vector) tsearch.Vector {
	words := wordsAt(r, 1)
	return slices.DeleteFunc(v, func(l tsearch.Lexeme) bool { return words[l.Word] })
}

func filterWeights(r *row, v tsearch.Vector) tsearch.Vector {
	var kept [len(tsearch.WeightLetters)]bool
	for _, letter := range r.Array(1).Elems {
		kept[weightOf(letter)] = true
	}
	for i, l := range v {
		v[i].Positions = slices.DeleteFunc(l.Positions, func(p tsearch.Position) bool { return !kept[p.Weight()] })
	}
	return slices.DeleteFunc(v, func(l tsearch.Lexeme) bool { return len(l.Positions) == 0 })
}

func toArray(encoded []byte) types.Array {
	var words []types.Value
	for _, l := range tsearch.DecodeVector(encoded) {
		words = append(words, types.TextValue(l.Word))
	}
	return types.List(words)
}

func fromArray(dst buf, words types.Array) buf {
	var lexemes []tsearch.Lexeme
	for _, v := range words.Elems {
		switch {
		case v.Null:
			panic(pgerr.New(pgerr.NullValueNotAllowed, "lexeme array may not contain nulls"))
		case len(v.Bytes) == 0:
			panic(pgerr.New(pgerr.ZeroLengthCharacterString, "lexeme array may not contain empty strings"))
		}
		lexemes = append(lexemes, tsearch.Lexeme{Word: string(v.Bytes)})
	}
	return tsearch.NewVector(lexemes).Append(dst)
}

func unnest(r *row, encoded []byte) kernel.Set {
	var rows []types.Value
	for _, l := range tsearch.DecodeVector(encoded) {
		var places, weights []types.Value
		for _, p := range l.Positions {
			places = append(places, types.IntValue(int64(p.Place())))
			weights = append(weights, types.Value{Bytes: []byte{tsearch.WeightLetters[p.Weight()]}})
		}
		if places == nil {
			rows = append(rows, r.Record(types.TextValue(l.Word), types.Null, types.Null))
		} else {
			rows = append(rows, r.Record(types.TextValue(l.Word), types.ArrayValue(types.Int2, places...), types.ArrayValue(types.Text, weights...)))
		}
	}
	return kernel.SetOf(rows)
}
