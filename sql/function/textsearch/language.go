package textsearch

import (
	"context"
	"embed"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

var stemmers = map[string]func(*snowballstem.Env) bool{
	"arabic": arabic.Stem, "danish": danish.Stem, "dutch": dutch.Stem, "english": english.Stem, "finnish": finnish.Stem, "french": french.Stem,
	"german": german.Stem, "hungarian": hungarian.Stem, "irish": irish.Stem, "italian": italian.Stem, "norwegian": norwegian.Stem,
	"portuguese": portuguese.Stem, "romanian": romanian.Stem, "russian": russian.Stem, "spanish": spanish.Stem, "swedish": swedish.Stem,
	"tamil": tamil.Stem, "turkish": turkish.Stem,
}

//go:embed stopwords/*.txt
var stopWordFiles embed.FS

// dictionary turns words into lexemes.
type dictionary struct {
	oid       int64
	stem      func(*snowballstem.Env) bool // nil in the simple dictionary
	stopWords map[string]bool
}

// dictionaries are in the order of tsearch.Languages.
var dictionaries = sync.OnceValue(func() (all []*dictionary) {
	for i, language := range tsearch.Languages {
		d := &dictionary{oid: tsearch.Dictionaries.OID(i), stem: stemmers[language], stopWords: map[string]bool{}}
		listed, _ := stopWordFiles.ReadFile("stopwords/" + language + ".txt") // some languages have none
		for word := range strings.FieldsSeq(string(listed)) {
			d.stopWords[word] = true
		}
		all = append(all, d)
	}
	return all
})

// lexeme returns a word's normal form, or nothing for a stop word.
func (d *dictionary) lexeme(word string) string {
	const longestStemmed = 1000
	word = strings.ToLower(word)
	switch {
	case d.stopWords[word]:
		return ""
	case d.stem == nil || len(word) > longestStemmed:
		return word
	}
	env := snowballstem.NewEnv(word)
	d.stem(env)
	return env.Current()
}

// languageOf returns the place in tsearch.Languages of a configuration or a dictionary.
func languageOf(names *tsearch.Names, oid int64) int {
	language, ok := names.Language(oid)
	if !ok {
		panic(pgerr.New(pgerr.UndefinedObject, "text search object with OID %d does not exist", oid))
	}
	return language
}

// Config is a configuration, which gives each kind of token a dictionary.
type Config struct {
	ctx               context.Context
	ascii, anyLetters *dictionary
}

// NewConfig returns the configuration with an OID, for work that ends with ctx.
func NewConfig(ctx context.Context, oid int64) Config {
	language := languageOf(tsearch.Configurations, oid)
	c := Config{ctx, dictionaries()[language], dictionaries()[language]}
	if tsearch.Languages[language] == "russian" { // whose words in Latin letters are taken as English
		c.ascii = NewConfig(ctx, pgerr.Must(tsearch.Configurations.Lookup("english"))).ascii
	}
	return c
}

// dictionaryFor takes a kind that is indexed.
func (c Config) dictionaryFor(k kind) *dictionary {
	switch k {
	case asciiWord, asciiCompound, asciiPart:
		return c.ascii
	case word, wordCompound, wordPart:
		return c.anyLetters
	}
	return dictionaries()[0]
}

// eachToken visits all of a text's tokens, each with the place of the last that is indexed, and its lexeme if it has one.
func (c Config) eachToken(text string, visit func(t token, place int, lexeme string)) {
	place := 0
	for _, t := range tokenize(c.ctx, text) {
		pgerr.CheckInterrupt(c.ctx)
		var lexeme string
		if t.kind.isIndexed() && len(t.text) <= tsearch.MaxWordBytes {
			place++
			lexeme = c.dictionaryFor(t.kind).lexeme(t.text)
		}
		visit(t, place, lexeme)
	}
}

// Vector returns the vector of a document that is made of some texts. A place
// is left free after each if apart is set, so that no phrase spans two.
func (c Config) Vector(texts []string, apart bool) tsearch.Vector {
	var lexemes []tsearch.Lexeme
	known := map[string]int{}
	offset := 0
	for _, text := range texts {
		places, found := 0, false
		c.eachToken(text, func(_ token, place int, lexeme string) {
			places = place
			if lexeme == "" {
				return
			}
			at, ok := known[lexeme]
			if !ok {
				at = len(lexemes)
				known[lexeme] = at
				lexemes = append(lexemes, tsearch.Lexeme{Word: lexeme})
			}
			const mostPositions = 255
			if l := &lexemes[at]; len(l.Positions) < mostPositions {
				l.Positions = append(l.Positions, tsearch.At(offset+place, 0))
			}
			found = true
		})
		offset += places
		if apart && found {
			offset++
		}
	}
	return tsearch.NewVector(lexemes)
}

// EachMapping visits the kinds of token that the configuration indexes, with the OIDs of their dictionaries.
func (c Config) EachMapping(visit func(tokenKind int, dictionary int64)) {
	for k := asciiWord; k <= entity; k++ {
		if k.isIndexed() {
			visit(int(k), c.dictionaryFor(k).oid)
		}
	}
}
