package replication

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// none stands for no row, and for no change.
const none = -1

// changes is the net effect of some changes of one relation, still as text. A row that is changed
// many times is written once, and one that comes and goes is not written at all.
type changes struct {
	// width counts the relation's columns, and identity has those that tell a row.
	width    int
	identity []int

	data field.Data
	// refs has rows one after another, as publisher.Message has them.
	refs []int64
	list []netChange
	// byIdentity leads to the changes that leave a row, by the hash of its identity. Inserts
	// are indexed only when a later change looks for a row, so indexed counts those that are.
	byIdentity map[uint64]int32
	indexed    int
}

// netChange is what becomes of one row.
type netChange struct {
	// was is where refs has the identity of the stored row, and now where it has the new one. Either may be none.
	was, now int32
	// next is another change whose row has the same hash.
	next int32
}

func (n netChange) command() logical.Command {
	switch {
	case n.was == none:
		return logical.Insert
	case n.now == none:
		return logical.Delete
	}
	return logical.Update
}

func newChanges(r *publisher.Relation) *changes {
	c := &changes{width: len(r.Columns), byIdentity: map[uint64]int32{}}
	for i, column := range r.Columns {
		if publisher.IsIdentity(column) {
			c.identity = append(c.identity, i)
		}
	}
	return c
}

func (c *changes) isEmpty() bool { return len(c.list) == 0 }

func (c *changes) clear() {
	c.data = nil
	c.refs = nil
	c.list = nil
	c.indexed = 0
	clear(c.byIdentity)
}

func (c *changes) row(at int32) []int64 { return c.refs[at:][:c.width] }

// withCommand returns the changes that come to an insert, an update or a delete.
func (c *changes) withCommand(command logical.Command) (list []netChange) {
	for _, n := range c.list {
		if n.command() == command && (n.was != none || n.now != none) {
			list = append(list, n)
		}
	}
	return list
}

// add takes a change, and returns about the bytes that it has added. isWhole is false if the change
// leaves out a TOASTed value that no stored row can supply: in an insert, or in the replica identity.
func (c *changes) add(m *publisher.Message) (size int, isWhole bool) {
	const overhead = 32
	size = len(m.Data) + 16*c.width + overhead
	shift := vector.Ref(len(c.data), 0)
	c.data = append(growByDoubling(c.data, len(m.Data)), m.Data...)
	c.refs = growByDoubling(c.refs, 2*c.width)
	old := c.addRow(m.Old, shift)
	now := c.addRow(m.New, shift)
	if m.Kind == publisher.Insert {
		c.list = append(c.list, netChange{was: none, now: now})
		return size, !slices.Contains(m.New, publisher.Unchanged)
	}
	if old == none {
		old = now
	}
	for _, i := range c.identity {
		if c.row(old)[i] == publisher.Unchanged {
			return size, false
		}
		if now != none && c.row(now)[i] == publisher.Unchanged {
			c.row(now)[i] = c.row(old)[i]
		}
	}
	c.replace(old, now)
	return size, true
}

// growByDoubling makes room for more items. It grows a large slice faster than append would.
func growByDoubling[S ~[]E, E byte | int64](s S, more int) S {
	if len(s)+more <= cap(s) {
		return s
	}
	return slices.Grow(s, len(s)+more)
}

// addRow keeps the references of a row, which may be nil, whose message has been added to data.
func (c *changes) addRow(refs []int64, shift int64) (at int32) {
	if refs == nil {
		return none
	}
	at = int32(len(c.refs))
	for _, ref := range refs {
		if ref >= 0 {
			ref += shift
		}
		c.refs = append(c.refs, ref)
	}
	return at
}

// replace puts a row, or none, in the place of the one with old's identity.
func (c *changes) replace(old, now int32) {
	for ; c.indexed < len(c.list); c.indexed++ {
		c.index(int32(c.indexed))
	}
	at := c.unindex(old)
	if at == none {
		c.list = append(c.list, netChange{was: old, now: now})
		return
	}
	if now != none {
		for i, ref := range c.row(now) {
			if ref == publisher.Unchanged {
				c.row(now)[i] = c.row(c.list[at].now)[i]
			}
		}
	}
	c.list[at].now = now
	c.index(at)
}

func (c *changes) index(at int32) {
	n := &c.list[at]
	if n.now == none {
		return
	}
	hash := c.hash(n.now)
	n.next = c.first(hash)
	c.byIdentity[hash] = at
}

func (c *changes) first(hash uint64) int32 {
	if at, found := c.byIdentity[hash]; found {
		return at
	}
	return none
}

// unindex takes out a change that leaves a row with some row's identity, and returns it or none.
func (c *changes) unindex(row int32) int32 {
	hash := c.hash(row)
	for previous, at := int32(none), c.first(hash); at != none; previous, at = at, c.list[at].next {
		if !c.sameIdentity(c.list[at].now, row) {
			continue
		}
		if previous == none {
			c.byIdentity[hash] = c.list[at].next
		} else {
			c.list[previous].next = c.list[at].next
		}
		return at
	}
	return none
}

var seed = maphash.MakeSeed()

// hash goes by the text, since the source prints a row's identity the same for as long as it stays the same.
func (c *changes) hash(row int32) (hash uint64) {
	for _, i := range c.identity {
		hash *= 31
		if ref := c.row(row)[i]; ref >= 0 {
			hash += maphash.Bytes(seed, c.data.Text(ref))
		}
	}
	return hash
}

func (c *changes) sameIdentity(a, b int32) bool {
	return !slices.ContainsFunc(c.identity, func(i int) bool {
		x, y := c.row(a)[i], c.row(b)[i]
		if x < 0 || y < 0 {
			return x != y
		}
		return !bytes.Equal(c.data.Text(x), c.data.Text(y))
	})
}

// column returns the references of one column in some rows.
func (c *changes) column(rows []int32, column int) []int64 {
	refs := make([]int64, len(rows))
	for i, row := range rows {
		refs[i] = c.refs[int(row)+column]
	}
	return refs
}
