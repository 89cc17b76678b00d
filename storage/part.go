package storage

import (
	"math"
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

const (
	// commitColumn is the stamp with which each row was added.
	commitColumn catalog.ColumnID = -100
	// deathColumn is the commit that deleted each row of a history file.
	deathColumn catalog.ColumnID = -101
)

// part is some versions of rows. A version never moves within its part.
type part struct {
	id uint64
	placement
	// uncommitted marks a part whose stamps are those of statements.
	uncommitted bool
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

// placement says which rows a part may have. It is stored with a file.
type placement struct {
	Groups distribution.Range `json:"groups"`
	// Partition is the partition path of all a keyed table's rows in a file.
	Partition string `json:"partition,omitempty"`
	// Clustered says that they are ordered by the table's cluster_by.
	Clustered bool `json:"clustered,omitempty"`
	History   bool `json:"history,omitempty"`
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

func newMemPart(id uint64, where placement, mem *memRows) *part {
	p := &part{id: id, placement: where}
	p.mem.Store(mem)
	return p
}

func newTailPart(id uint64, columns []datafile.Column) *part {
	return newMemPart(id, placement{Groups: distribution.AllGroups}, newMemRows(columns))
}

func newFilePart(id uint64, where placement, f *file, commit uint64) *part {
	p := &part{id: id, placement: where, births: []birth{{f.Rows, commit}}}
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

// allDeaths returns the deleted rows whose stamps are forgotten, and the others.
func (p *part) allDeaths() (old []int32, recent []death) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return setBits(p.deadByLocked(forgotten, p.bornByLocked(future))), slices.Clone(p.deaths)
}

// stampedDeaths counts the deletions whose stamps are remembered.
func (p *part) stampedDeaths() int {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return len(p.deaths)
}

// lastDeath returns the stamp of the newest deletion.
func (p *part) lastDeath() uint64 {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if len(p.deaths) == 0 {
		return forgotten
	}
	return p.deaths[len(p.deaths)-1].stamp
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
	if mem := p.mem.Load(); mem != nil {
		mem.unpruneAfter(stamp)
	}
}

// deadBy returns a bitmap over the first rows, of those that were deleted up to
// a stamp, or nil if none were.
func (p *part) deadBy(stamp uint64, rows int) []uint64 {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.deadByLocked(stamp, rows)
}

func (p *part) deadByLocked(stamp uint64, rows int) []uint64 {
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
	dead := p.dead
	isDead := func(h hit) bool { return hasBit(dead, h.position) }
	if !slices.ContainsFunc(hits, isDead) {
		return hits
	}
	if len(p.deathsAfterLocked(stamp)) > 0 {
		dead = p.deadByLocked(stamp, 64*len(dead))
	}
	return slices.DeleteFunc(hits, isDead)
}
