package storage

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// A stamp says when a row was added to a part or deleted from it: a commit's
// number or, in a transaction's own parts, a statement's.
const (
	forgotten uint64 = 0 // before every reader
	future    uint64 = math.MaxUint64
)

// commitColumn is the stamp with which each row was added.
const commitColumn catalog.ColumnID = -100

// layout is the parts of a table. It never changes, though they do.
type layout struct {
	files, tail []*part
	summaries   sync.Map // of the files: *datafile.Summary by summaryKey
}

// part is some versions of rows. A version never moves within its part.
type part struct {
	id     uint64
	groups distribution.Range
	// One of these is set. A transaction's own part moves from memory to a file.
	mem  atomic.Pointer[memRows]
	file atomic.Pointer[file]

	mu     sync.RWMutex
	births []birth
	// dead has a bit for each deleted row, and deaths has the stamps of those that
	// some reader may still see. The oldest come first.
	dead      []uint64
	deadCount int
	deaths    []death

	// Store.commitMu guards these.
	sealed          bool // the tail goes on in another part
	deletionRecords int
}

// birth stamps the rows from the previous birth's end up to its own.
type birth struct {
	end   int
	stamp uint64
}

type death struct {
	positions []int32 // rising
	stamp     uint64
}

func newMemPart(id uint64, groups distribution.Range, mem *memRows) *part {
	p := &part{id: id, groups: groups}
	p.mem.Store(mem)
	return p
}

func newTailPart(id uint64, columns []datafile.Column) *part {
	return newMemPart(id, distribution.AllGroups, newMemRows(columns))
}

func newFilePart(id uint64, groups distribution.Range, f *file, commit uint64) *part {
	p := &part{id: id, groups: groups, births: []birth{{f.Rows, commit}}}
	p.file.Store(f)
	return p
}

// append adds the given rows of b, or all if rows is nil, to a part in memory.
// Stamps never fall, and one goroutine appends at a time.
func (p *part) append(b *vector.Batch, rows []int32, stamp uint64) {
	end := p.mem.Load().append(b, rows)
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.births); n > 0 && p.births[n-1].stamp == stamp {
		p.births[n-1].end = end
	} else {
		p.births = append(p.births, birth{end, stamp})
	}
}

// size counts the rows, deleted ones included.
func (p *part) size() int { return p.bornBy(future) }

// counts returns the number of rows, and how many of them are deleted.
func (p *part) counts() (rows, dead int) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.bornByLocked(future), p.deadCount
}

func (p *part) live() int {
	rows, dead := p.counts()
	return rows - dead
}

// bornBy counts the rows that were added up to a stamp. They come first.
func (p *part) bornBy(stamp uint64) int {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.bornByLocked(stamp)
}

func (p *part) bornByLocked(stamp uint64) int {
	n := len(p.births)
	if n > 0 && p.births[n-1].stamp > stamp {
		n = sort.Search(n, func(i int) bool { return p.births[i].stamp > stamp })
	}
	if n == 0 {
		return 0
	}
	return p.births[n-1].end
}

// stamps makes dst the stamps with which the given rows were added.
func (p *part) stamps(dst *vector.Vector, positions []int32) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	dst.Reset(vector.Word, len(positions))
	for i, position := range positions {
		at := sort.Search(len(p.births), func(i int) bool { return p.births[i].end > int(position) })
		dst.Words[i] = int64(p.births[at].stamp)
	}
}

// delete marks rows, given in rising order. Stamps never fall, except to forgotten.
func (p *part) delete(positions []int32, stamp uint64) {
	if len(positions) == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if missing := int(positions[len(positions)-1])/64 + 1 - len(p.dead); missing > 0 {
		p.dead = append(p.dead, make([]uint64, missing)...)
	}
	for _, position := range positions {
		p.deadCount += vector.Bit(!hasBit(p.dead, position))
		setBit(p.dead, position)
	}
	if stamp != forgotten {
		p.deaths = append(p.deaths, death{positions, stamp})
	}
}

func (p *part) deathsAfterLocked(stamp uint64) []death {
	n := len(p.deaths)
	if n > 0 && p.deaths[n-1].stamp > stamp {
		n = sort.Search(n, func(i int) bool { return p.deaths[i].stamp > stamp })
	}
	return p.deaths[n:]
}

// deathsAfter returns the deletions that are newer than a stamp.
func (p *part) deathsAfter(stamp uint64) []death {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return slices.Clone(p.deathsAfterLocked(stamp))
}

// forgetDeaths drops the stamps that no reader needs any more.
func (p *part) forgetDeaths(horizon uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if kept := p.deathsAfterLocked(horizon); len(kept) < len(p.deaths) {
		p.deaths = slices.Clone(kept)
	}
}

// undoAfter takes back what happened after a stamp.
func (p *part) undoAfter(stamp uint64) {
	p.mu.Lock()
	undone := p.deathsAfterLocked(stamp)
	for _, d := range undone {
		for _, position := range d.positions {
			clearBit(p.dead, position)
		}
		p.deadCount -= len(d.positions)
	}
	p.deaths = p.deaths[:len(p.deaths)-len(undone)]
	from, to := p.bornByLocked(stamp), p.bornByLocked(future)
	p.mu.Unlock()
	p.delete(positionRange(from, to), forgotten)
}

// deadBy returns a bitmap over the first rows, of those that were deleted up to
// a stamp, or nil if none were.
func (p *part) deadBy(stamp uint64, rows int) []uint64 {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if p.deadCount == 0 {
		return nil
	}
	dead := newBitmap(rows)
	copy(dead, p.dead)
	for _, d := range p.deathsAfterLocked(stamp) {
		for _, position := range d.positions {
			clearBit(dead, position)
		}
	}
	if rows%64 != 0 {
		dead[rows/64] &= 1<<(rows%64) - 1
	}
	return dead
}

// dropDead removes the hits on rows that were deleted up to a stamp.
func (p *part) dropDead(hits []hit, stamp uint64) []hit {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if p.deadCount == 0 {
		return hits
	}
	dead := p.dead
	if later := p.deathsAfterLocked(stamp); len(later) > 0 {
		dead = slices.Clone(dead)
		for _, d := range later {
			for _, position := range d.positions {
				clearBit(dead, position)
			}
		}
	}
	return slices.DeleteFunc(hits, func(h hit) bool { return hasBit(dead, h.position) })
}

func newBitmap(rows int) []uint64 { return make([]uint64, (rows+63)/64) }

func hasBit(bitmap []uint64, i int32) bool {
	return int(i>>6) < len(bitmap) && bitmap[i>>6]>>(i&63)&1 != 0
}

func setBit(bitmap []uint64, i int32) { bitmap[i>>6] |= 1 << (i & 63) }

func clearBit(bitmap []uint64, i int32) {
	if int(i>>6) < len(bitmap) {
		bitmap[i>>6] &^= 1 << (i & 63)
	}
}

func countBits(bitmap []uint64) (n int) {
	for _, word := range bitmap {
		n += bits.OnesCount64(word)
	}
	return n
}

func setBits(bitmap []uint64) (positions []int32) {
	for i, word := range bitmap {
		for ; word != 0; word &= word - 1 {
			positions = append(positions, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return positions
}

// clearBits appends the positions in [from, to) that a bitmap lacks.
func clearBits(dst []int32, bitmap []uint64, from, to int) []int32 {
	for position := int32(from); position < int32(to); position++ {
		if !hasBit(bitmap, position) {
			dst = append(dst, position)
		}
	}
	return dst
}

func positionRange(from, to int) []int32 { return clearBits(make([]int32, 0, to-from), nil, from, to) }
