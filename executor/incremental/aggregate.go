package incremental

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// aggregate keeps accumulators for each group. Where a result depends on which values
// a group has, as a minimum or DISTINCT does, it also keeps a map of them.
//
// It runs in two stages, as the executor's does: aggregate_collect.go sums up the
// changes to each group, and this file adds them to the state.
type aggregate struct {
	keys     []logical.ColumnID
	isWindow []bool
	// calls begin with a count of the group's rows, which is not in the result.
	calls []aggregateCall
}

type aggregateCall struct {
	name string
	// arg is NULL for the rows that the call ignores.
	arg      logical.Expr
	fn       *function.Aggregate
	distinct bool
}

func (c *aggregateCall) isExtreme() bool { return c.fn.Extreme != 0 }

func (c *aggregateCall) usesMap() bool { return c.isExtreme() || c.distinct }

// newAccumulators returns those of the calls that are not extremes, and them again by call.
func (a *aggregate) newAccumulators() (all accumulators, byCall []function.Retractor) {
	byCall = make([]function.Retractor, len(a.calls))
	for i := range a.calls {
		if call := &a.calls[i]; !call.isExtreme() {
			byCall[i] = call.fn.NewRetractor()
			all = append(all, byCall[i])
		}
	}
	return all, byCall
}

// A record's body starts with a tag, which is a call's number for an element of its map.
// The count of rows needs no map, so its number serves for the spellings of the keys.
const (
	spellingTag = 0
	// totalsTag comes with the keys, and then what the accumulators gain.
	totalsTag = 0xffff
	tagBytes  = 2
)

// isSpelled reports whether equal keys can look different. A group must then look as one of its present rows does.
func isSpelled(keyTypes []types.T) bool {
	return slices.ContainsFunc(keyTypes, func(t types.T) bool { return !vector.HasOneSpelling(t) })
}

// aggregation is an aggregate at work.
type aggregation struct {
	*aggregate
	totals accumulatorState
	byCall []function.Retractor
	maps   []mapState // by tag
	// firstsState has the first element of each map that gives a result, so that most changes need no search.
	firstsState *valueState
	firstTags   []int
	out         *rowBuffer

	// For each group of the batch:
	exactKeys [][]byte
	firsts    [][][]byte // by tag; nil if the map is empty, and empty if its first has gone
	oldRows   [][]byte   // without the keys, unless they are spelled; nil if there was no group
}

func (a *aggregate) run(r *run, n *node, emit sink) error {
	all, byCall := a.newAccumulators()
	g := &aggregation{
		aggregate:   a,
		totals:      r.newAccumulatorState(all),
		byCall:      byCall,
		firstsState: r.newValueState(),
		out:         newRowBuffer(r.typesOf(n.columns), emit),
	}
	for tag := range a.calls {
		g.maps = append(g.maps, r.newMapState())
		if a.calls[tag].isExtreme() || tag == spellingTag && isSpelled(r.typesOf(a.keys)) {
			g.firstTags = append(g.firstTags, tag)
		}
	}
	records := r.newShuffle()
	defer records.close()
	collect := func(r *run, records *shuffle) error { return a.collect(r, n.inputs[0], records) }
	if err := r.collectInto(records, n.inputs[0], collect); err != nil {
		return err
	}
	if err := records.eachBatch(0, g.change); err != nil {
		return err
	}
	return g.out.flush()
}

func (g *aggregation) change(b *keyedBatch) error {
	if b.first {
		if err := g.load(b.addresses); err != nil {
			return err
		}
	}
	byTag := make([][]mapEntry, len(g.calls))
	for _, c := range b.changes {
		tag := binary.BigEndian.Uint16(c.element)
		c.element = c.element[tagBytes:]
		if tag != totalsTag {
			byTag[tag] = append(byTag[tag], c)
			continue
		}
		keys, gains := nextMember(c.element)
		g.exactKeys[c.at] = append(g.exactKeys[c.at][:0], keys...)
		if err := g.totals.addSaved(c.at, gains, c.count); err != nil {
			return err
		}
	}
	for tag, changes := range byTag {
		add := g.addDistinct
		if slices.Contains(g.firstTags, tag) {
			add = g.addToOrdered
		}
		if err := add(b.addresses, tag, changes); err != nil {
			return err
		}
	}
	if !b.last {
		return nil
	}
	return g.store(b.addresses)
}

func (g *aggregation) load(addresses []address) error {
	g.exactKeys = vector.Resize(g.exactKeys, len(addresses))
	g.firsts = make([][][]byte, len(g.calls))
	existed, err := g.totals.load(addresses)
	if err == nil && len(g.firstTags) > 0 {
		err = g.loadFirsts(addresses)
	}
	if err == nil {
		g.oldRows, err = g.results(existed)
	}
	return err
}

func (g *aggregation) loadFirsts(addresses []address) error {
	saved, err := g.firstsState.load(addresses)
	for _, tag := range g.firstTags {
		g.firsts[tag] = make([][]byte, len(addresses))
	}
	for at, rest := range saved {
		for i := 0; len(rest) > 0; i++ {
			var first []byte
			first, rest = nextMember(rest)
			if len(first) > 0 {
				g.firsts[g.firstTags[i]][at] = first
			}
		}
	}
	return err
}

// addDistinct accumulates a value when the first that equals it comes, and takes it back when the last goes.
func (g *aggregation) addDistinct(addresses []address, tag int, changes []mapEntry) error {
	for i := range changes {
		changes[i].element, changes[i].payload = split(changes[i].element)
	}
	entries, err := g.maps[tag].add(addresses, changes)
	t := g.calls[tag].arg.Type()
	var groups []int32
	var weights []int64
	values := vector.New(t)
	for i, e := range entries {
		if weight := int64(vector.Bit(e.count > 0) - vector.Bit(e.count > changes[i].count)); weight != 0 {
			value, _ := nextValue(e.payload, t)
			values.AppendValue(value)
			groups = append(groups, int32(e.at))
			weights = append(weights, weight)
		}
	}
	if len(groups) == 0 {
		return err
	}
	return g.byCall[tag].AddWeighted(groups, values, weights)
}

func (g *aggregation) addToOrdered(addresses []address, tag int, changes []mapEntry) error {
	entries, err := g.maps[tag].add(addresses, changes)
	for _, e := range entries {
		switch first := &g.firsts[tag][e.at]; {
		case e.count == 0 && bytes.Equal(e.element, *first):
			*first = []byte{}
		case e.count > 0 && (*first == nil || bytes.Compare(e.element, *first) < 0):
			*first = bytes.Clone(e.element)
		}
	}
	return err
}

func (g *aggregation) store(addresses []address) error {
	var counts vector.Vector
	if err := g.byCall[0].Final(0, len(addresses), &counts); err != nil {
		return err
	}
	exists := make([]bool, len(addresses))
	for at, rows := range counts.Words {
		exists[at] = rows > 0 || len(g.keys) == 0
		if rows < 0 {
			return errOutOfStep()
		}
	}
	if err := g.totals.store(addresses, exists); err != nil {
		return err
	}
	if err := g.storeFirsts(addresses, exists); err != nil {
		return err
	}
	rows, err := g.results(exists)
	for at := 0; at < len(rows) && err == nil; at++ {
		if (rows[at] == nil) == (g.oldRows[at] == nil) && bytes.Equal(rows[at], g.oldRows[at]) {
			continue
		}
		if err = g.emit(at, g.oldRows[at], -1); err == nil {
			err = g.emit(at, rows[at], 1)
		}
	}
	return err
}

func (g *aggregation) emit(at int, row []byte, weight int64) error {
	switch {
	case row == nil:
		return nil
	case g.firsts[spellingTag] != nil:
		return g.out.add(weight, row)
	}
	return g.out.add(weight, g.exactKeys[at], row)
}

func (g *aggregation) storeFirsts(addresses []address, exists []bool) error {
	if len(g.firstTags) == 0 {
		return nil
	}
	for _, tag := range g.firstTags {
		var gone []int
		for at, first := range g.firsts[tag] {
			if first != nil && len(first) == 0 {
				gone, g.firsts[tag][at] = append(gone, at), nil
			}
		}
		err := g.maps[tag].scan(addresses, gone, 1, func(page []mapEntry) (bool, error) {
			g.firsts[tag][page[0].at] = page[0].element
			return false, nil
		})
		if err != nil {
			return err
		}
	}
	return g.firstsState.store(addresses, func(dst []byte, at int) []byte {
		for i := 0; i < len(g.firstTags) && exists[at]; i++ {
			dst = appendMember(dst, g.firsts[g.firstTags[i]][at])
		}
		return dst
	})
}

// results returns the rows of the wanted groups as they stand, and nil for the others.
func (g *aggregation) results(wanted []bool) ([][]byte, error) {
	finals := vector.NewBatch(len(g.calls)).Columns
	for tag, accumulator := range g.byCall {
		if accumulator != nil {
			if err := accumulator.Final(0, len(wanted), finals[tag]); err != nil {
				return nil, err
			}
		}
	}
	rows := make([][]byte, len(wanted))
	all := []byte{}
	for at := range rows {
		start := len(all)
		for tag := 0; tag < len(g.calls) && wanted[at]; tag++ {
			switch firsts := g.firsts[tag]; {
			case firsts != nil && firsts[at] == nil:
				all = append(all, nullRow(1)...)
			case firsts != nil:
				_, exact := split(firsts[at])
				all = append(all, exact...)
			case tag != spellingTag:
				all = appendExact(all, finals[tag:tag+1], at)
			}
		}
		if wanted[at] {
			rows[at] = all[start:]
		}
	}
	return rows, nil
}
