package textsearch

import (
	"regexp"
	"strings"

	"github.com/gpgo/gpgo/sql/types/tsearch"
)

type query = tsearch.Query

// stopWord holds a place in a query until withoutStopWords takes it out.
var stopWord = &query{}

// joinWords returns the lexemes of an operand's text, with its marks, joined by an operator.
func (c Config) joinWords(operand *query, op tsearch.Op) (q *query) {
	previous := 0
	c.eachToken(operand.Word, func(_ token, place int, lexeme string) {
		if lexeme != "" {
			q = tsearch.Join(op, place-previous, q, &query{Word: lexeme, Weights: operand.Weights, Prefix: operand.Prefix})
			previous = place
		}
	})
	if q == nil {
		return stopWord
	}
	return q
}

// pruned is a query without its stop words. Those that stood at a phrase's ends
// still count in the distance of a phrase around it.
type pruned struct {
	*query
	before, after int
}

func withoutStopWords(q *query) pruned {
	switch {
	case q == nil || q == stopWord:
		return pruned{}
	case q.Op == tsearch.Word:
		return pruned{query: q}
	case q.Op == tsearch.Not:
		inner := withoutStopWords(q.Right)
		return pruned{tsearch.Negate(inner.query), inner.before, inner.after}
	}
	left, right := withoutStopWords(q.Left), withoutStopWords(q.Right)
	gap := left.after + q.Distance + right.before
	joined := tsearch.Join(q.Op, gap, left.query, right.query)
	switch isPhrase := q.Op == tsearch.Phrase; {
	case isPhrase && joined == nil:
		return pruned{nil, gap, gap}
	case isPhrase && left.query == nil:
		return pruned{joined, gap, right.after}
	case isPhrase && right.query == nil:
		return pruned{joined, left.before, gap}
	case isPhrase:
		return pruned{joined, left.before, right.after}
	case joined == nil:
		return pruned{nil, max(left.before, right.before), max(left.before, right.before)}
	case left.query == nil:
		return right
	case right.query == nil:
		return left
	}
	return pruned{query: joined}
}

func (c Config) parseQuery(text string) *query {
	return withoutStopWords(tsearch.ParseQuery(text, func(operand *query) *query { return c.joinWords(operand, tsearch.Phrase) })).query
}

func (c Config) plainQuery(text string) *query {
	return withoutStopWords(c.joinWords(&query{Word: text}, tsearch.And)).query
}

func (c Config) phraseQuery(text string) *query {
	return withoutStopWords(c.joinWords(&query{Word: text}, tsearch.Phrase)).query
}

var (
	// webTerm is any minus signs, and then a quotation or a word. Operators' characters count as blanks.
	webTerm = regexp.MustCompile(`^([-\s!&|()<]*)(?:"([^"]*)"?|([^-\s!&|()<][^\s!&|()<":]*))`)
	webOr   = regexp.MustCompile(`(?i)^[\s!&|()<]*or[^\pL\d_-]\s*\S`)
)

// webQuery reads the syntax of a search engine, in which nothing is an error.
func (c Config) webQuery(text string) *query {
	var alternatives, terms *query
	for {
		if terms != nil && webOr.MatchString(text) {
			alternatives = tsearch.Join(tsearch.Or, 0, alternatives, terms)
			terms = nil
			text = text[strings.IndexAny(text, "rR")+1:]
		}
		parts := webTerm.FindStringSubmatch(text)
		if parts == nil {
			return withoutStopWords(tsearch.Join(tsearch.Or, 0, alternatives, terms)).query
		}
		term := c.joinWords(&query{Word: parts[2] + parts[3]}, tsearch.Phrase)
		for range strings.Count(parts[1], "-") {
			term = tsearch.Negate(term)
		}
		terms = tsearch.Join(tsearch.And, 0, terms, term)
		text = text[len(parts[0]):]
	}
}

// indexable returns the part of a query that is not negated, or nil if that does not narrow a search.
func indexable(q *query) *query {
	switch {
	case q == nil || q.Op == tsearch.Not:
		return nil
	case q.Op == tsearch.Word:
		return q
	}
	left, right := indexable(q.Left), indexable(q.Right)
	if q.Op == tsearch.Or && (left == nil || right == nil) {
		return nil
	}
	return tsearch.Join(q.Op, q.Distance, left, right)
}
