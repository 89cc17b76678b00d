package index

import (
	"bytes"
	"cmp"
	"container/heap"
	"errors"
	"slices"

	"github.com/gpgo/gpgo/storage/indexfile"
	"github.com/gpgo/gpgo/storage/table"
)

// Source is a fragment for a Scan to read.
type Source struct {
	Reader table.Reader
	// Key is the range's, as the reader's table has it.
	Key     *Key
	Visible Filter

	found []table.Hit // since the scan's last step
}

// Order is how a Scan goes through its range. In the zero Order it goes fragment by fragment.
type Order struct {
	// Values counts the key's first values by which the rows come in order.
	Values   int
	Backward bool
	// MostEntries, unless it is zero, is how many the scan goes through in order before it fails with ErrTooManyEntries.
	MostEntries int
}

// ErrTooManyEntries ends a scan that has passed its MostEntries.
var ErrTooManyEntries = errors.New("too many index entries")

// Scan finds the rows of many fragments whose keys are in a range. It reads a
// block of an index only once that may have the next key.
type Scan struct {
	within  Range
	order   Order
	sources []*Source
	cursors cursorHeap
	taken   int
}

// NewScan starts a scan.
func NewScan(within Range, order Order, sources []*Source) (*Scan, error) {
	s := &Scan{within: within, order: order, sources: sources, cursors: cursorHeap{backward: order.Backward}}
	for _, source := range sources {
		indexes, err := openAll(&source.Reader, source.Key)
		if err != nil {
			return nil, err
		}
		for _, x := range indexes {
			c := &cursor{scan: s, source: source, index: x}
			c.firstBlock, c.endBlock = within.blocksOf(x)
			if c.settle() {
				s.cursors.list = append(s.cursors.list, c)
			}
		}
	}
	if order.Values > 0 {
		heap.Init(&s.cursors)
	}
	return s, nil
}

// Next returns the next rows, or nil after the last. It goes through about n entries, and may find none
// of them visible. The rows are in no order, but by the scan's Order each comes strictly before all later ones.
func (s *Scan) Next(n int) (_ *table.Selection, err error) {
	if len(s.cursors.list) == 0 {
		return nil, nil
	}
	if s.order.Values > 0 {
		err = s.takeInOrder(n)
	} else {
		err = s.takeWhole(n)
	}
	if err != nil {
		return nil, err
	}
	rows := new(table.Selection)
	for _, source := range s.sources {
		if len(source.found) == 0 {
			continue
		}
		slices.SortFunc(source.found, func(a, b table.Hit) int { return cmp.Compare(a.Position, b.Position) })
		visible, err := source.Visible(&source.Reader, source.found)
		if err != nil {
			return nil, err
		}
		rows.Add(&source.Reader, Positions(visible))
		source.found = nil
	}
	return rows, nil
}

// takeWhole takes all the entries of one index after another, so that no page of rows is read twice.
func (s *Scan) takeWhole(n int) error {
	for n > 0 && len(s.cursors.list) > 0 {
		c := s.cursors.list[0]
		s.cursors.list = s.cursors.list[1:]
		for c.firstBlock < c.endBlock {
			if err := c.load(); err != nil {
				return err
			}
			for ; c.first < c.end; n-- {
				c.take()
			}
		}
	}
	return nil
}

// takeInOrder takes n entries, and then those that tie with the last.
func (s *Scan) takeInOrder(n int) error {
	var last []byte
	for len(s.cursors.list) > 0 {
		c := s.cursors.list[0]
		if c.first == c.end {
			if err := c.load(); err != nil {
				return err
			}
		} else {
			values := leadingValues(c.key, s.order.Values)
			if n <= 0 && !bytes.Equal(values, last) {
				return nil
			}
			s.taken++
			if s.taken == s.order.MostEntries {
				return ErrTooManyEntries
			}
			last = append(last[:0], values...)
			c.take()
			n--
		}
		if c.settle() {
			heap.Fix(&s.cursors, 0)
		} else {
			heap.Pop(&s.cursors)
		}
	}
	return nil
}

// cursor goes through the part of one index that is in a scan's range.
type cursor struct {
	scan   *Scan
	source *Source
	index  *table.IndexReader
	// The blocks [firstBlock, endBlock) are unread, and the entries [first, end) of block are not yet taken.
	firstBlock, endBlock int
	block                indexfile.Block
	first, end           int
	// key is that of the next entry or, if its block is unread, one that comes no later.
	key []byte
}

// settle sets the key, and reports whether there may be another entry.
func (c *cursor) settle() bool {
	backward := c.scan.order.Backward
	switch {
	case c.first < c.end && backward:
		c.key = c.block.AppendKey(c.key[:0], c.end-1)
	case c.first < c.end:
		c.key = c.block.AppendKey(c.key[:0], c.first)
	case c.firstBlock >= c.endBlock:
		return false
	case backward:
		c.key = append(c.key[:0], c.index.Head.Fence(c.endBlock)...)
	default:
		c.key = append(c.key[:0], c.index.Head.Fence(c.firstBlock)...)
	}
	return true
}

// load reads the next block.
func (c *cursor) load() (err error) {
	next := c.firstBlock
	if c.scan.order.Backward {
		c.endBlock--
		next = c.endBlock
	} else {
		c.firstBlock++
	}
	c.block, err = c.index.Block(next)
	if err != nil {
		return err
	}
	c.first = c.block.Seek(c.scan.within.lo)
	c.end = c.block.Seek(c.scan.within.hi)
	return nil
}

// take gives the next entry to its source.
func (c *cursor) take() {
	next := c.first
	if c.scan.order.Backward {
		c.end--
		next = c.end
	} else {
		c.first++
	}
	if position := c.block.Position(next); int(position) < c.source.Reader.Inserted {
		c.source.found = append(c.source.found, table.Hit{Position: position})
	}
}

// cursorHeap is a heap.Interface with the cursor whose key comes first on top.
type cursorHeap struct {
	list     []*cursor
	backward bool
}

func (h *cursorHeap) Len() int      { return len(h.list) }
func (h *cursorHeap) Swap(i, j int) { h.list[i], h.list[j] = h.list[j], h.list[i] }
func (h *cursorHeap) Push(c any)    { h.list = append(h.list, c.(*cursor)) }

func (h *cursorHeap) Less(i, j int) bool {
	if h.backward {
		i, j = j, i
	}
	return bytes.Compare(h.list[i].key, h.list[j].key) < 0
}

func (h *cursorHeap) Pop() any {
	last := h.list[len(h.list)-1]
	h.list = h.list[:len(h.list)-1]
	return last
}
