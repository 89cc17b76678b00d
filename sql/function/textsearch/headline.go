package textsearch

import (
	"math"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// headline chooses the parts of a text that show best why it matches a query.
type headline struct {
	Config
	headlineOptions
	query *query
	items []item
}

// item is a token of the text.
type item struct {
	token
	place  int
	lexeme string
	// wanted marks a word of the query, and shown what the headline has.
	wanted, shown bool
}

// words is 1 if the item counts towards a headline's length.
func (it item) words() int {
	if it.kind == blank || it.kind == tag || it.kind.isCompound() {
		return 0
	}
	return 1
}

// stretch is the items from first to last, both included.
type stretch struct {
	first, last   int
	words, wanted int
}

// count adds an item to the stretch's counts, or with a sign of -1 takes it away.
func (s *stretch) count(it item, sign int) {
	s.words += sign * it.words()
	if it.wanted {
		s.wanted += sign
	}
}

func (c Config) headline(text string, q *query, options headlineOptions) string {
	h := headline{Config: c, headlineOptions: options, query: q}
	operands := q.Operands()
	c.eachToken(text, func(t token, place int, lexeme string) {
		wanted := lexeme != "" && slices.ContainsFunc(operands, func(operand *query) bool { return standsFor(operand, lexeme) })
		h.items = append(h.items, item{token: t, place: min(place, tsearch.MaxPlace), lexeme: lexeme, wanted: wanted})
	})
	switch {
	case h.maxFragments > 0:
		h.showFragments()
	case h.highlightAll:
		h.show(stretch{last: len(h.items) - 1})
	default:
		h.show(h.bestExcerpt())
	}
	return h.text()
}

func (h *headline) show(s stretch) {
	for i := s.first; i <= s.last; i++ {
		h.items[i].shown = true
	}
}

func (h *headline) text() string {
	var text strings.Builder
	started := false
	for i, it := range h.items {
		if !it.shown {
			continue
		}
		if started && !h.items[i-1].shown {
			text.WriteString(h.fragmentDelimiter)
		}
		started = true
		switch {
		case it.kind == tag && !h.highlightAll:
			text.WriteByte(' ')
		case it.kind.isCompound(): // its parts follow
		case it.wanted:
			text.WriteString(h.startSel + it.text + h.stopSel)
		default:
			text.WriteString(it.text)
		}
	}
	return text.String()
}

// isPoorEnd reports whether a headline had better not start or end with an item.
func (h *headline) isPoorEnd(i int) bool {
	it := h.items[i]
	return !it.wanted && (it.words() == 0 || it.kind.isNumber() || !it.kind.isIndexed() || len(it.text) <= h.shortWord)
}

func (h *headline) matcherOf(items []item) matcher {
	return matcher{h.ctx, func(operand *query) (found places) {
		for _, it := range items {
			if it.wanted && standsFor(operand, it.lexeme) {
				found.ends = append(found.ends, it.place)
			}
		}
		return found
	}}
}

// requirements returns the places of each part that a match of the query needs one of.
func requirements(m matcher, q *query) (parts []places, matches bool) {
	switch q.Op {
	case tsearch.Not:
		_, matches = requirements(m, q.Right)
		return nil, !matches
	case tsearch.Word, tsearch.Phrase:
		found := m.locate(q)
		if found.negated || found.isEmpty() {
			return nil, found.negated
		}
		return []places{found}, true
	}
	left, leftMatches := requirements(m, q.Left)
	right, rightMatches := requirements(m, q.Right)
	switch {
	case q.Op == tsearch.And && leftMatches && rightMatches:
		return append(left, right...), true
	case q.Op == tsearch.And:
		return nil, false
	case left == nil || right == nil:
		return append(left, right...), leftMatches || rightMatches
	}
	// (a & b) | c needs what (a | c) & (b | c) does.
	const mostParts = 1 << 16
	if len(left)*len(right) > mostParts {
		panic(pgerr.New(pgerr.StatementTooComplex, "tsquery is too complex for a headline"))
	}
	for _, l := range left {
		for _, r := range right {
			pgerr.CheckInterrupt(m.ctx)
			parts = append(parts, combine(l, r, either, max(l.width, r.width)))
		}
	}
	return parts, true
}

// covers returns the shortest stretches that match the query, in order.
func (h *headline) covers() (found []stretch) {
	if h.query == nil {
		return nil
	}
	parts, _ := requirements(h.matcherOf(h.items), h.query)
	for from := 0; parts != nil; from++ {
		to := 0
		for _, part := range parts {
			next, _ := slices.BinarySearch(part.ends, from)
			if next == len(part.ends) {
				return found
			}
			to = max(to, part.ends[next])
		}
		start := math.MaxInt
		for _, part := range parts {
			past, _ := slices.BinarySearch(part.ends, to+part.width+1)
			start = min(start, part.ends[past-1]-part.width)
		}
		from = max(from, start)
		if s := h.wantedBetween(from, to); s.first <= s.last && h.matcherOf(h.items[s.first:s.last+1]).matches(h.query) {
			found = append(found, s)
		}
	}
	return found
}

// wantedBetween returns the stretch from the first to the last word of the query between two places.
func (h *headline) wantedBetween(from, to int) (s stretch) {
	byPlace := func(it item, place int) int { return it.place - place }
	s.first, _ = slices.BinarySearchFunc(h.items, from, byPlace)
	s.last, _ = slices.BinarySearchFunc(h.items, to+1, byPlace)
	s.last--
	for s.last >= s.first && !h.items[s.last].wanted {
		s.last--
	}
	for s.first <= s.last && !h.items[s.first].wanted {
		s.first++
	}
	return s
}

// upTo returns the longest stretch that starts at first, ends no later than last, and stops once it has so many words.
func (h *headline) upTo(first, last, words int) stretch {
	s := stretch{first: first, last: first - 1}
	for s.last < last && s.words < words {
		s.last++
		s.count(h.items[s.last], 1)
	}
	return s
}

func (h *headline) opening() stretch { return h.upTo(0, len(h.items)-1, h.minWords) }

// bestExcerpt prefers one that holds its whole cover, then one with more of the query's words, then one that ends well.
func (h *headline) bestExcerpt() stretch {
	best, bestScore := h.opening(), []int{-1}
	for _, cover := range h.covers() {
		pgerr.CheckInterrupt(h.ctx)
		s := h.excerptAround(cover)
		score := []int{0, s.wanted, 0}
		if s.last >= cover.last {
			score[0] = 1
		}
		if !h.isPoorEnd(s.last) {
			score[2] = 1
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = s, score
		}
	}
	return best
}

// excerptAround shortens or lengthens a cover to between minWords and maxWords.
func (h *headline) excerptAround(cover stretch) stretch {
	s := h.upTo(cover.first, cover.last, h.maxWords)
	if s.words >= h.maxWords {
		for i := min(s.last+1, cover.last); s.words > h.minWords && h.isPoorEnd(i); i-- {
			s.count(h.items[i], -1)
			s.last = i - 1
		}
		return s
	}
	for s.last < len(h.items)-1 && s.words < h.maxWords && (s.words < h.minWords || h.isPoorEnd(s.last)) {
		s.last++
		s.count(h.items[s.last], 1)
	}
	if s.words >= h.minWords {
		return s
	}
	for s.first > 0 && s.words < h.maxWords && (s.words < h.minWords || h.isPoorEnd(s.first)) {
		s.first--
		s.count(h.items[s.first], 1)
	}
	return s
}

// showFragments shows those with the most words of the query, and of two such the shorter.
func (h *headline) showFragments() {
	var candidates []stretch
	for _, cover := range h.covers() {
		for first := cover.first; first <= cover.last; first = candidates[len(candidates)-1].last + 1 {
			pgerr.CheckInterrupt(h.ctx)
			candidates = append(candidates, h.fragmentFrom(first, cover.last))
		}
	}
	if candidates == nil {
		h.show(h.opening())
	}
	for shown := 0; shown < h.maxFragments && len(candidates) > 0; shown++ {
		pgerr.CheckInterrupt(h.ctx)
		best := h.widen(slices.MinFunc(candidates, func(a, b stretch) int {
			return slices.Compare([]int{b.wanted, a.words}, []int{a.wanted, b.words})
		}))
		h.show(best)
		candidates = slices.DeleteFunc(candidates, func(s stretch) bool { return s.first <= best.last && best.first <= s.last })
	}
}

// fragmentFrom returns the next piece of a cover that fits maxWords, and starts and ends with a word of the query.
func (h *headline) fragmentFrom(first, last int) stretch {
	for !h.items[first].wanted {
		first++
	}
	s := h.upTo(first, last, max(h.maxWords, 1))
	if s.last+1 >= last {
		s.last = last
		return s
	}
	for s.last++; !h.items[s.last].wanted; s.last-- {
		s.words -= h.items[s.last].words()
	}
	return s
}

// widen fills a fragment up to maxWords with the text on both sides that is not shown yet.
func (h *headline) widen(core stretch) stretch {
	s := core
	limit := s.words + (h.maxWords-s.words)/2 // half of the room is for what comes before
	for s.first > 0 && s.words < limit && !h.items[s.first-1].shown {
		s.first--
		s.count(h.items[s.first], 1)
	}
	for ; s.first < core.first && h.isPoorEnd(s.first); s.first++ {
		s.count(h.items[s.first], -1)
	}
	for s.last < len(h.items)-1 && s.words < h.maxWords && !h.items[s.last+1].shown {
		s.last++
		s.count(h.items[s.last], 1)
	}
	for s.last > core.last && h.isPoorEnd(s.last) {
		s.last--
	}
	return s
}
