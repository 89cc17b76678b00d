// Package textsearch turns text into vectors and queries, and matches, ranks and excerpts
// them as PostgreSQL does. Importing it registers its functions.
//
// The configurations are all built in: PostgreSQL's default parser, with Snowball's stemmers and stop words.
//
// This package is part of the engine's inside and has no stable API.
package textsearch

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

const topic = "Text search"

type (
	row = kernel.Row
	buf = kernel.Buf
)

var fn = kernel.Describe

func init() {
	const rats = "to_tsvector('english', 'The fat rats ate a fat cat')"
	kernel.Register(topic,
		fn("to_tsvector", "The lexemes of a text, or of a JSON document's strings.", "to_tsvector('english', 'The Fat Rats')", "'fat':2 'rat':3", slices.Concat(
			configured("text -> tsvector", func(c Config, r *row, at int) []byte { return c.Vector([]string{r.Text(at)}, false).Append(nil) }),
			configured("json -> tsvector", jsonVector), configured("jsonb -> tsvector", jsonVector))...),
		fn("json_to_tsvector", "The lexemes of a document's chosen parts: string, numeric, boolean, key or all.",
			`json_to_tsvector('english', '{"a": "Rats", "b": 12}', '["string", "numeric"]')`, "'12':3 'rat':1", configured("json, jsonb -> tsvector", jsonVector)...),
		fn("jsonb_to_tsvector", "The same for jsonb.", `jsonb_to_tsvector('english', '{"cats": 1}', '"key"')`, "'cat':1", configured("jsonb, jsonb -> tsvector", jsonVector)...),
		fn("to_tsquery", "Reads a query, and normalizes its words.", "to_tsquery('english', 'The & Fat & Rats')", "'fat' & 'rat'", queryReader(Config.parseQuery)...),
		fn("plainto_tsquery", "The query for all the words of a text.", "plainto_tsquery('english', 'The Fat Rats')", "'fat' & 'rat'", queryReader(Config.plainQuery)...),
		fn("phraseto_tsquery", "The query for a text's words in order.", "phraseto_tsquery('english', 'Cats and Rats')", "'cat' <2> 'rat'", queryReader(Config.phraseQuery)...),
		fn("websearch_to_tsquery", "Reads a query with quotations, OR and minus signs.", `websearch_to_tsquery('english', '"fat rat" or -cats')`, "'fat' <-> 'rat' | !'cat'",
			queryReader(Config.webQuery)...),
		fn("@@", "Whether a document matches a query.", rats+" @@ 'fat <-> cat'::tsquery", "t", append(vectorMatches(),
			kernel.F1("text, tsquery -> bool", func(r *row) bool { return textMatches(r, queryAt(r, 1)) }, kernel.Stable),
			kernel.F1("text, text -> bool", func(r *row) bool { return textMatches(r, defaultConfig(r).plainQuery(r.Text(1))) }, kernel.Stable))...),
		fn("@@@", "An old spelling of `@@`.", rats+" @@@ 'dog'::tsquery", "f", vectorMatches()...),
		fn("ts_rank", "How well a document matches, by how often the words occur.", "ts_rank("+rats+", 'fat')", "0.075990885", rankers((*ranking).byFrequency)...),
		fn("ts_rank_cd", "How well a document matches, by how close the words are.", "ts_rank_cd("+rats+", 'fat & cat')", "0.1", rankers((*ranking).byCoverDensity)...),
		fn("ts_headline", "An excerpt that marks the words of a query.", "ts_headline('english', 'The fat rats ate', 'rat'::tsquery)", "The fat <b>rats</b> ate", headliners()...),
		fn("get_current_ts_config", "The setting `default_text_search_config`.", "get_current_ts_config()", "english", kernel.F1("-> regconfig", defaultConfigOID, kernel.Stable)),
	)
}

func defaultConfigOID(r *row) int64 {
	return pgerr.Must(tsearch.Configurations.Lookup(r.Format().SearchConfig))
}

func defaultConfig(r *row) Config { return NewConfig(r.Ctx, defaultConfigOID(r)) }

// configured returns the overloads with and without a configuration as the first argument. The others start at the given one.
func configured[R any](signature string, f func(c Config, r *row, at int) R) []function.Overload {
	return []function.Overload{
		kernel.F1("regconfig, "+signature, func(r *row) R { return f(NewConfig(r.Ctx, r.Int(0)), r, 1) }),
		kernel.F1(signature, func(r *row) R { return f(defaultConfig(r), r, 0) }, kernel.Stable),
	}
}

func queryReader(read func(Config, string) *query) []function.Overload {
	return configured("text -> tsquery", func(c Config, r *row, at int) []byte { return read(c, r.Text(at)).Append(nil) })
}

// queryAt returns an argument that is seldom another from row to row.
func queryAt(r *row, arg int) *query {
	return kernel.Memo(r.Call, r.Text(arg), func(encoded string) *query { return tsearch.DecodeQuery([]byte(encoded)) })
}

func vectorMatches() []function.Overload {
	matches := func(vector, query int) func(*row) bool {
		return func(r *row) bool {
			return vectorMatcher(r.Ctx, tsearch.DecodeVector(r.Bytes(vector))).matches(queryAt(r, query))
		}
	}
	return []function.Overload{kernel.F1("tsvector, tsquery -> bool", matches(0, 1)), kernel.F1("tsquery, tsvector -> bool", matches(1, 0))}
}

func textMatches(r *row, q *query) bool {
	return vectorMatcher(r.Ctx, defaultConfig(r).Vector([]string{r.Text(0)}, false)).matches(q)
}

func rankers(rank func(*ranking) float32) (overloads []function.Overload) {
	compute := func(r *row) float64 {
		args := ranking{ctx: r.Ctx, weights: defaultWeights}
		at := 0
		if r.Args[0].IsArray() {
			args.setWeights(r.Array(0))
			at++
		}
		args.document, args.query = tsearch.DecodeVector(r.Bytes(at)), queryAt(r, at+1)
		if len(r.Args) > at+2 {
			args.normalization = r.Int(at + 2)
		}
		return float64(rank(&args))
	}
	for _, args := range []string{"tsvector, tsquery", "tsvector, tsquery, int4"} {
		overloads = append(overloads, kernel.F1(args+" -> float4", compute), kernel.F1("float4[], "+args+" -> float4", compute))
	}
	return overloads
}

func headliners() (overloads []function.Overload) {
	compute := func(c Config, r *row, at int) string {
		var written string
		if len(r.Args) > at+2 {
			written = r.Text(at + 2)
		}
		q, options := queryAt(r, at+1), parseHeadlineOptions(written)
		excerpt := func(text string) string { return c.headline(text, q, options) }
		if r.Result.Is(types.Text) {
			return excerpt(r.Text(at))
		}
		return mapStrings(r.Bytes(at), r.Result, excerpt)
	}
	for _, signature := range []string{"T, tsquery -> T", "T, tsquery, text -> T"} {
		for _, name := range []string{"text", "json", "jsonb"} {
			overloads = append(overloads, configured(strings.ReplaceAll(signature, "T", name), compute)...)
		}
	}
	return overloads
}
