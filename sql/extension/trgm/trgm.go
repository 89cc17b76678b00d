// Package trgm is the extension pg_trgm: how alike two texts are, by the trigrams that they share.
//
// This package is part of the engine's inside and has no stable API.
package trgm

import (
	"strconv"

	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// measure is a kind of similarity, and the setting with the least of it that its operator accepts.
type measure struct {
	of        func(r *kernel.Row, a, b string) float32
	threshold string
}

var (
	whole       = measure{similarity, "pg_trgm.similarity_threshold"}
	inWords     = measure{func(r *kernel.Row, a, b string) float32 { return bestExtent(r, a, b, false) }, "pg_trgm.word_similarity_threshold"}
	strictWords = measure{func(r *kernel.Row, a, b string) float32 { return bestExtent(r, a, b, true) }, "pg_trgm.strict_word_similarity_threshold"}
)

func init() {
	fn := kernel.Describe
	const forward, backward = "'word'::text ", "'two words'::text "
	extension.Register(extension.Extension{Name: "pg_trgm", Version: "1.6", Comment: "text similarity measurement and index searching based on trigrams"},
		fn("show_trgm", "The trigrams of a text.", "show_trgm('Cat')", `{"  c"," ca","at ",cat}`, kernel.F1("text -> text[]", show)),
		fn("similarity", "The share of their trigrams that two texts have in common.", "similarity('word', 'two words')", "0.36363637", whole.value()),
		fn("word_similarity", "The greatest similarity of the first to any extent of the second.", "word_similarity('word', 'two words')", "0.8", inWords.value()),
		fn("strict_word_similarity", "The same for extents of whole words.", "strict_word_similarity('word', 'two words')", "0.5714286", strictWords.value()),
		fn("%", "Whether similarity reaches `pg_trgm.similarity_threshold`.", forward+"% 'two words'", "t", whole.test()),
		fn("<%", "Whether word_similarity reaches `pg_trgm.word_similarity_threshold`.", forward+"<% 'two words'", "t", inWords.test()),
		fn("%>", "The same, the other way round.", backward+"%> 'word'", "t", inWords.commuted().test()),
		fn("<<%", "Whether strict_word_similarity reaches `pg_trgm.strict_word_similarity_threshold`.", forward+"<<% 'two words'", "t", strictWords.test()),
		fn("%>>", "The same, the other way round.", backward+"%>> 'word'", "t", strictWords.commuted().test()),
		fn("<-> similarity_dist", "One less similarity.", forward+"<-> 'two words'", "0.6363636", whole.distance()),
		fn("<<->", "One less word_similarity.", forward+"<<-> 'two words'", "0.19999999", inWords.distance()),
		fn("<->>", "The same, the other way round.", backward+"<->> 'word'", "0.19999999", inWords.commuted().distance()),
		fn("<<<->", "One less strict_word_similarity.", forward+"<<<-> 'two words'", "0.4285714", strictWords.distance()),
		fn("<->>>", "The same, the other way round.", backward+"<->>> 'word'", "0.4285714", strictWords.commuted().distance()),
		fn("show_limit", "The threshold of `%`.", "show_limit()", "0.3", kernel.F1("-> float4", showLimit, kernel.Stable)),
		fn("set_limit", "Sets that threshold.", "set_limit(0.5)", "0.5", kernel.F2("float4 -> float4", func(r *kernel.Row, limit float64) float64 {
			pgerr.Check(r.Env.(function.SettingsEnv).Set(whole.threshold, new(strconv.FormatFloat(limit, 'g', -1, 32)), false))
			return showLimit(r)
		}, kernel.Volatile)),
	)
}

func showLimit(r *kernel.Row) float64 { return float64(float32(whole.least(r))) }

func (m measure) least(r *kernel.Row) float64 {
	return pgerr.Must(strconv.ParseFloat(r.Env.(function.SettingsEnv).Setting(m.threshold), 64))
}

func (m measure) commuted() measure {
	return measure{func(r *kernel.Row, a, b string) float32 { return m.of(r, b, a) }, m.threshold}
}

func (m measure) value() function.Overload {
	return kernel.F3("text, text -> float4", func(r *kernel.Row, a, b string) float64 { return float64(m.of(r, a, b)) })
}

func (m measure) distance() function.Overload {
	return kernel.F3("text, text -> float4", func(r *kernel.Row, a, b string) float64 { return float64(1 - m.of(r, a, b)) })
}

func (m measure) test() function.Overload {
	return kernel.F3("text, text -> bool", func(r *kernel.Row, a, b string) bool { return float64(m.of(r, a, b)) >= m.least(r) }, kernel.Stable)
}
