package builtin

import (
	"math/bits"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/vector"
)

// With few groups, consecutive rows often update the same total, and each update
// would wait for the one before. So they take turns among several small tables.
const (
	stripedGroups = 64
	stripes       = 4
	fewRows       = 64 // below which those tables are not worth clearing
)

// total is a 127-bit sum. The lowest bit of hi says whether it has seen a row.
type total struct {
	lo uint64
	hi int64
}

func (t *total) add(x int64) { t.addWide(x>>63, uint64(x)) }

func (t *total) addWide(hi int64, lo uint64) {
	lo, carry := bits.Add64(t.lo, lo, 0)
	t.lo, t.hi = lo, (t.hi+2*(int64(carry)+hi))|1
}

// narrowTotal is a sum below maxNarrow, above a bit that says whether it has seen a row.
type narrowTotal int64

const maxNarrow = 1 << 62

func (t *narrowTotal) add(x int64) { *t = (*t + narrowTotal(2*x)) | 1 }

func (t narrowTotal) widened() total {
	sum := int64(t >> 1)
	return total{lo: uint64(sum), hi: sum>>63<<1 | int64(t&1)}
}

// lane has each group's sum of the coefficients of one scale. They are narrow for as long as none can overflow.
type lane struct {
	scale  int
	narrow []narrowTotal
	// reach bounds the magnitude of every narrow total.
	reach  float64
	isWide bool
	wide   []total
}

func (l *lane) resize(groups int) {
	if groups == 0 {
		l.reach = 0
	}
	if l.isWide {
		l.wide = kernel.Extend(l.wide, groups)
	} else {
		l.narrow = kernel.Extend(l.narrow, groups)
	}
}

func (l *lane) size() int64 { return 8*int64(cap(l.narrow)) + 16*int64(cap(l.wide)) }

func (l *lane) total(g int) total {
	if l.isWide {
		return l.wide[g]
	}
	return l.narrow[g].widened()
}

// widened returns the totals, which are wide from now on.
func (l *lane) widened() []total {
	if !l.isWide {
		l.widen()
	}
	return l.wide
}

func (l *lane) widen() {
	l.wide = kernel.Extend(l.wide, len(l.narrow))
	for g, t := range l.narrow {
		l.wide[g] = t.widened()
	}
	l.narrow, l.isWide = nil, true
}

// staysNarrow makes room for totals to grow by some magnitude, and reports whether they are still narrow.
func (l *lane) staysNarrow(growth float64) bool {
	l.reach += growth
	if !l.isWide && l.reach > 0.99*maxNarrow { // the margin covers the bound's own rounding
		l.widen()
	}
	return !l.isWide
}

// addRows takes at most a batch of rows.
func (l *lane) addRows(groups []int32, words []int64) {
	count := len(l.narrow) + len(l.wide)
	if count == 1 {
		high, low := simd.Sum(words)
		only := &l.widened()[0]
		only.addWide(high>>32, uint64(high<<32))
		only.add(low)
		return
	}
	least, greatest := simd.Bounds(words)
	growth := bound(simd.Magnitude(least)|simd.Magnitude(greatest)) * float64(len(words))
	switch narrow := l.staysNarrow(growth); {
	case count <= stripedGroups && len(groups) >= fewRows && growth < 0.99*maxNarrow:
		l.addSubtotals(subtotals(count, groups, words))
	case narrow:
		addEach(l.narrow, groups, words)
	default:
		totals := l.wide
		for i, x := range words[:len(groups)] {
			totals[groups[i]].add(x)
		}
	}
}

func addEach(totals []narrowTotal, groups []int32, words []int64) {
	for i, x := range words[:len(groups)] {
		totals[groups[i]].add(x)
	}
}

// subtotals sums a batch that has few groups.
func subtotals(count int, groups []int32, words []int64) (sums [stripedGroups]narrowTotal) {
	if count <= simd.FewGroups {
		rows, byGroup := simd.CountByGroup(groups, count), simd.SumByGroup(groups, count, words)
		for g := range count {
			if rows[g] > 0 {
				sums[g].add(byGroup[g])
			}
		}
		return sums
	}
	var table [stripes][stripedGroups]narrowTotal
	for ; len(groups) >= stripes; groups, words = groups[stripes:], words[stripes:] {
		g, w := (*[stripes]int32)(groups), (*[stripes]int64)(words)
		table[0][g[0]&(stripedGroups-1)].add(w[0])
		table[1][g[1]&(stripedGroups-1)].add(w[1])
		table[2][g[2]&(stripedGroups-1)].add(w[2])
		table[3][g[3]&(stripedGroups-1)].add(w[3])
	}
	addEach(sums[:], groups, words)
	for stripe := range table {
		for g, t := range table[stripe][:count] {
			if t != 0 {
				sums[g].add(int64(t >> 1))
			}
		}
	}
	return sums
}

func (l *lane) addSubtotals(sums [stripedGroups]narrowTotal) {
	for g, t := range sums[:len(l.narrow)+len(l.wide)] {
		if t != 0 {
			l.add(g, int64(t>>1))
		}
	}
}

// add takes a word that staysNarrow has allowed for.
func (l *lane) add(g int, x int64) {
	if l.isWide {
		l.wide[g].add(x)
	} else {
		l.narrow[g].add(x)
	}
}

// read sets out's rows to the totals from one on, and reports whether all fit a word.
func (l *lane) read(from int, out *vector.Vector) (fits bool) {
	fits = true
	for i := range out.Words {
		t := l.total(from + i)
		out.Words[i] = int64(t.lo)
		if t.hi == 0 {
			out.SetNull(i)
		}
		fits = fits && t.hi>>1 == int64(t.lo)>>63
	}
	return fits
}
