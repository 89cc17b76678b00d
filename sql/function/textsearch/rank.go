package textsearch

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// The ranks are computed in the precision that PostgreSQL uses at each step, so that the last digits agree.

// ranking is the arguments of ts_rank or ts_rank_cd.
type ranking struct {
	ctx           context.Context
	weights       [4]float32
	document      tsearch.Vector
	query         *query
	normalization int64
}

var defaultWeights = [4]float32{0.1, 0.2, 0.4, 1}

// The bits of the normalization, each of which divides the rank by something.
const (
	byLogLength = 1 << iota
	byLength
	byCoverDistance
	byDistinctWords
	byLogDistinctWords
	byItselfPlusOne
)

func (r *ranking) setWeights(given types.Array) {
	switch {
	case len(given.Dims) != 1:
		panic(pgerr.New(pgerr.ArraySubscriptError, "array of weight must be one-dimensional"))
	case len(given.Elems) < len(r.weights):
		panic(pgerr.New(pgerr.ArraySubscriptError, "array of weight is too short"))
	}
	for i, v := range given.Elems[:len(r.weights)] {
		switch {
		case v.Null:
			panic(pgerr.New(pgerr.NullValueNotAllowed, "array of weight must not contain nulls"))
		case v.Float() > 1:
			panic(pgerr.New(pgerr.InvalidParameterValue, "weight out of range"))
		case v.Float() >= 0:
			r.weights[i] = float32(v.Float())
		}
	}
}

// normalize divides a rank by what the normalization asks for. The two ranks differ in the base of one logarithm, and in their rounding.
func normalize[F float32 | float64](r *ranking, rank F, logLength func(float64) float64, coverDistance float64) F {
	length, distinct := 0.0, float64(len(r.document))
	for _, l := range r.document {
		length += float64(max(len(l.Positions), 1))
	}
	divide := func(bit int64, divisor float64) {
		if r.normalization&bit != 0 && divisor > 0 {
			rank = F(float64(rank) / divisor)
		}
	}
	divide(byLogLength, logLength(length+1))
	divide(byLength, length)
	divide(byCoverDistance, coverDistance)
	divide(byDistinctWords, distinct)
	divide(byLogDistinctWords, log2(distinct+1))
	if r.normalization&byItselfPlusOne != 0 {
		rank /= rank + 1
	}
	return rank
}

func log2(x float64) float64 { return math.Log(x) / math.Log(2) }

// byFrequency is ts_rank.
func (r *ranking) byFrequency() float32 {
	if len(r.document) == 0 || r.query == nil {
		return 0
	}
	operands := r.query.Operands()
	slices.SortStableFunc(operands, func(a, b *query) int { return strings.Compare(a.Word, b.Word) })
	operands = slices.CompactFunc(operands, func(a, b *query) bool { return a.Word == b.Word })
	var rank float32
	if len(operands) > 1 && (r.query.Op == tsearch.And || r.query.Op == tsearch.Phrase) {
		rank = r.nearness(operands)
	} else {
		rank = r.occurrences(operands)
	}
	return normalize(r, rank, log2, 0)
}

// positionsOf takes a stripped lexeme to occur once, far away.
func positionsOf(l tsearch.Lexeme) []tsearch.Position {
	if len(l.Positions) == 0 {
		return []tsearch.Position{tsearch.At(tsearch.MaxPlace, 0)}
	}
	return l.Positions
}

// occurrences averages over the operands a sum in which a word's nth occurrence counts 1/n², and its weightiest in full.
func (r *ranking) occurrences(operands []*query) (rank float32) {
	const sumOfInverseSquares = 1.64493406685
	for _, operand := range operands {
		pgerr.CheckInterrupt(r.ctx)
		for _, l := range r.document.Find(operand.Word, operand.Prefix) {
			var sum, heaviestTerm float32
			heaviest := float32(-1)
			for i, p := range positionsOf(l) {
				weight := r.weights[p.Weight()]
				term := weight / float32((i+1)*(i+1))
				sum += term
				if weight > heaviest {
					heaviest, heaviestTerm = weight, term
				}
			}
			rank = float32(float64(rank) + float64(heaviest+sum-heaviestTerm)/sumOfInverseSquares)
		}
	}
	return rank / float32(len(operands))
}

// nearness combines, as chances, how close each pair of occurrences of different operands is.
func (r *ranking) nearness(operands []*query) float32 {
	rank := float32(-1)
	var earlier []tsearch.Lexeme
	for _, operand := range operands {
		found := r.document.Find(operand.Word, operand.Prefix)
		for _, l := range found {
			for _, other := range earlier {
				pgerr.CheckInterrupt(r.ctx)
				rank = r.addPairs(rank, l, other)
			}
		}
		earlier = append(earlier, found[max(len(found)-1, 0):]...)
	}
	if rank < 0 {
		return 1e-20
	}
	return rank
}

func (r *ranking) addPairs(rank float32, a, b tsearch.Lexeme) float32 {
	for _, p := range positionsOf(a) {
		for _, q := range positionsOf(b) {
			distance := max(p.Place()-q.Place(), q.Place()-p.Place())
			if distance == 0 && len(a.Positions) > 0 && len(b.Positions) > 0 {
				continue
			}
			closeness := float32(1e-30)
			if 0 < distance && distance <= 100 {
				closeness = float32(1 / (1.005 + 0.05*math.Exp(float64(distance)/1.5-2)))
			}
			chance := float32(math.Sqrt(float64(r.weights[p.Weight()] * r.weights[q.Weight()] * closeness)))
			if rank >= 0 {
				chance = float32(1 - (1-float64(rank))*(1-float64(chance)))
			}
			rank = chance
		}
	}
	return rank
}

// occurrence is a position of a lexeme that some operand accepts.
type occurrence struct {
	tsearch.Position
	word string
}

func standsFor(operand *query, lexeme string) bool {
	return lexeme == operand.Word || operand.Prefix && strings.HasPrefix(lexeme, operand.Word)
}

func (r *ranking) relevantOccurrences() (all []occurrence) {
	for _, operand := range r.query.Operands() {
		pgerr.CheckInterrupt(r.ctx)
		for _, l := range r.document.Find(operand.Word, operand.Prefix) {
			for _, p := range l.Positions {
				if operand.Accepts(p.Weight()) {
					all = append(all, occurrence{p, l.Word})
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b occurrence) int {
		return cmp.Or(cmp.Compare(a.Place(), b.Place()), cmp.Compare(a.Weight(), b.Weight()), strings.Compare(a.word, b.word))
	})
	return slices.Compact(all)
}

func (r *ranking) isCover(some []occurrence) bool {
	return matcher{r.ctx, func(operand *query) (found places) {
		for _, o := range some {
			if standsFor(operand, o.word) && operand.Accepts(o.Weight()) {
				found.ends = append(found.ends, o.Place())
			}
		}
		return found
	}}.matches(r.query)
}

// nextCover returns the first shortest stretch of occurrences that matches the query, and those after its start.
func (r *ranking) nextCover(all []occurrence) (cover, rest []occurrence) {
	for end := 1; end <= len(all); end++ {
		if !r.isCover(all[:end]) {
			continue
		}
		start := end - 1
		for !r.isCover(all[start:end]) {
			start--
		}
		return all[start:end], all[start+1:]
	}
	return nil, nil
}

// byCoverDensity is ts_rank_cd.
func (r *ranking) byCoverDensity() float32 {
	var rank, covers, inverseDistances, previousCenter float64
	for cover, rest := r.nextCover(r.relevantOccurrences()); cover != nil; cover, rest = r.nextCover(rest) {
		inverseWeights := 0.0
		for _, o := range cover {
			inverseWeights += 1 / float64(r.weights[o.Weight()])
		}
		from, to := cover[0].Place(), cover[len(cover)-1].Place()
		otherWords := to - from - (len(cover) - 1)
		if otherWords < 0 { // several lexemes share a place
			otherWords = (len(cover) - 1) / 2
		}
		rank += float64(len(cover)) / inverseWeights / float64(1+otherWords)
		center := float64(from+to) / 2
		if covers > 0 && center > previousCenter {
			inverseDistances += 1 / (center - previousCenter)
		}
		previousCenter = center
		covers++
	}
	coverDistance := 0.0
	if inverseDistances > 0 {
		coverDistance = covers / inverseDistances
	}
	return float32(normalize(r, rank, math.Log, coverDistance))
}
