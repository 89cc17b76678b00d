package incremental

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// aggregate keeps a value for each group: its count of rows, its keys, and a
// member for each call. A sum's member is its accumulator. A minimum's is the least
// element of a multiset of the group's values, which has the next when that one goes.
type aggregate struct {
	keys  []logical.ColumnID
	calls []aggregateCall
}

type aggregateCall struct {
	// arg is NULL for the rows that the call ignores.
	arg    logical.Expr
	result types.T
	// accumulator is nil for an extreme, which is the greatest value if descending is set.
	accumulator          func() function.Retractor
	descending, distinct bool
}

// usesMultiset reports whether the call must know each value that a group has.
func (c *aggregateCall) usesMultiset() bool { return c.accumulator == nil || c.distinct }

// A record's body starts with a tag: for the group's rows with the arguments of
// the plain accumulators, for the way that they spell its keys, or for one call's multiset.
const (
	rowsTag = iota
	spellingTag
	firstCallTag
)

// aggregation is an aggregate at work.
type aggregation struct {
	aggregate
	keyTypes     []types.T
	spelled      bool
	groups       *handle
	multisets    []*handle // by tag
	accumulators []function.Retractor
	out          *rowBuffer

	// The group being changed.
	open    bool
	old     []byte
	oldRow  []byte
	rows    int64
	members [][]byte // by tag; its keys are the spelling's
	stale   []bool   // the least element has gone
}

func (a aggregate) run(r *run, n *node, emit sink) error {
	tags := firstCallTag + len(a.calls)
	g := &aggregation{
		aggregate: a, keyTypes: r.typesOf(a.keys), groups: r.newHandle(), out: newRowBuffer(r.typesOf(n.columns), emit),
		accumulators: make([]function.Retractor, len(a.calls)), members: make([][]byte, tags), stale: make([]bool, tags),
	}
	// A group's keys must be spelled as one of its present rows does.
	g.spelled = slices.ContainsFunc(g.keyTypes, func(t types.T) bool { return !vector.HasOneSpelling(t) })
	for range tags {
		g.multisets = append(g.multisets, r.newHandle())
	}
	for i, call := range a.calls {
		if call.accumulator != nil {
			g.accumulators[i] = call.accumulator()
		}
	}
	records := r.newShuffle()
	defer records.close()
	if err := g.collect(r, n.inputs[0], records); err != nil {
		return err
	}
	changed := false
	err := records.eachKey(0, func(key []byte, entries []entry, last bool) error {
		changed = true
		return g.change(key, entries, last)
	})
	if err == nil && !changed && len(a.keys) == 0 && r.state.Fresh() {
		err = g.change(nil, nil, true) // without GROUP BY there is a row even for no input
	}
	if err != nil {
		return err
	}
	return g.out.flush()
}

func (g *aggregation) collect(r *run, input *node, records *shuffle) error {
	selector := newKeySelector(g.keyTypes)
	exprs, orderers := make([]*eval.Expr, len(g.calls)), make([]*orderer, len(g.calls))
	for i, call := range g.calls {
		if exprs[i] = eval.Compile(r.Eval, call.arg, input.columns); call.usesMultiset() {
			orderers[i] = newOrderer([]types.T{call.arg.Type()}, []logical.SortKey{{Desc: call.descending}})
		}
	}
	var body []byte
	tagged := func(tag int) []byte { return binary.BigEndian.AppendUint16(body[:0], uint16(tag)) }
	return r.pull(input, func(c change) error {
		args, err := evalAll(exprs, c.Batch)
		if err != nil {
			return err
		}
		keys := columnsOf(c.Batch, input.columns, g.keys)
		selector.load(keys)
		plain := slices.Clone(keys)
		for i, o := range orderers {
			if o == nil {
				plain = append(plain, args[i])
			} else {
				o.load(args[i : i+1])
			}
		}
		for row := 0; row < c.Rows && err == nil; row++ {
			key, weight := selector.key(row), c.weights[row]
			body = appendExact(tagged(rowsTag), plain, row)
			if err = records.add(key, body, weight); err == nil && g.spelled {
				body = markSplit(appendExact(tagged(spellingTag), keys, row), 0)
				err = records.add(key, body, weight)
			}
			for i, o := range orderers {
				if o != nil && err == nil && !args[i].IsNull(row) {
					body = o.append(tagged(firstCallTag+i), row)
					ordered := len(body) - 2
					body = markSplit(appendExact(body, args[i:i+1], row), ordered)
					err = records.add(key, body, weight)
				}
			}
		}
		return err
	})
}

func (g *aggregation) change(key []byte, entries []entry, last bool) (err error) {
	if !g.open {
		err = g.load(key)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		switch tag, body, weight := int(binary.BigEndian.Uint16(entries[i].body)), entries[i].body[2:], entries[i].weight; {
		case tag == rowsTag:
			g.addRows(body, weight)
		case tag >= firstCallTag && g.accumulators[tag-firstCallTag] != nil:
			err = g.addDistinct(key, tag, body, weight)
		default:
			err = g.addToExtreme(key, tag, body, weight)
		}
	}
	if g.open = !last; err != nil || !last {
		return err
	}
	return g.store(key)
}

func (g *aggregation) load(key []byte) (err error) {
	if g.old, err = g.groups.get(key, nil); err != nil {
		return err
	}
	clear(g.members)
	var rest []byte
	g.rows, rest = countOf(g.old)
	for tag := spellingTag; len(rest) > 0; tag++ {
		g.members[tag], rest = nextMember(rest)
	}
	for i, accumulator := range g.accumulators {
		if accumulator != nil {
			accumulator.Load(g.members[firstCallTag+i])
		}
	}
	if g.oldRow = nil; g.old != nil {
		g.oldRow, err = g.result()
	}
	return err
}

func (g *aggregation) addRows(body []byte, weight int64) {
	g.rows += weight
	rest := body
	for _, t := range g.keyTypes {
		_, rest = nextValue(rest, t)
	}
	if !g.spelled && len(g.members[spellingTag]) == 0 {
		g.members[spellingTag] = markSplit(bytes.Clone(body[:len(body)-len(rest)]), 0)
	}
	for i := range g.calls {
		if call := &g.calls[i]; !call.usesMultiset() {
			var value types.Value
			if value, rest = nextValue(rest, call.arg.Type()); !value.Null {
				g.accumulators[i].Add(value, weight)
			}
		}
	}
}

// addDistinct accumulates a value when the first that equals it comes, and takes it back when the last goes.
func (g *aggregation) addDistinct(key []byte, tag int, element []byte, weight int64) error {
	ordered, exact := split(element)
	before, counted, err := g.multisets[tag].count(key, ordered, exact, weight)
	if err == nil && (before == 0 || before+weight == 0) {
		value, _ := nextValue(counted, g.calls[tag-firstCallTag].arg.Type())
		g.accumulators[tag-firstCallTag].Add(value, min(max(weight, -1), 1))
	}
	return err
}

func (g *aggregation) addToExtreme(key []byte, tag int, element []byte, weight int64) error {
	before, _, err := g.multisets[tag].count(key, element, nil, weight)
	if least := g.members[tag]; before+weight == 0 {
		g.stale[tag] = g.stale[tag] || bytes.Equal(element, least)
	} else if len(least) == 0 || bytes.Compare(element, least) < 0 {
		g.members[tag] = bytes.Clone(element)
	}
	return err
}

func (g *aggregation) store(key []byte) (err error) {
	var value, row []byte
	if g.rows < 0 {
		return errOutOfStep()
	}
	if g.rows > 0 || len(g.keys) == 0 {
		if value, err = g.save(key); err == nil {
			row, err = g.result()
		}
	}
	clear(g.stale)
	if err == nil {
		err = g.groups.replace(key, nil, g.old, value)
	}
	if existed, exists := g.old != nil, value != nil; err == nil && (existed != exists || !bytes.Equal(g.oldRow, row)) {
		if existed {
			err = g.out.add(-1, g.oldRow)
		}
		if exists && err == nil {
			err = g.out.add(1, row)
		}
	}
	return err
}

func (g *aggregation) save(key []byte) (value []byte, err error) {
	value = binary.AppendVarint(make([]byte, 0, 64), g.rows)
	for tag := spellingTag; tag < len(g.members) && err == nil; tag++ {
		if tag >= firstCallTag && g.accumulators[tag-firstCallTag] != nil {
			g.members[tag] = g.accumulators[tag-firstCallTag].Save(nil)
		} else if g.stale[tag] {
			g.members[tag] = nil
			err = g.multisets[tag].eachPage(key, 1, func(page []storage.StateEntry) (bool, error) {
				g.members[tag] = page[0].Key
				return false, nil
			})
		}
		value = appendMember(value, g.members[tag])
	}
	return value, err
}

// result returns the group's row as it stands.
func (g *aggregation) result() (row []byte, _ error) {
	exact := func(tag int) []byte {
		_, value := split(g.members[tag])
		return value
	}
	if len(g.keys) > 0 {
		row = append(row, exact(spellingTag)...)
	}
	for i, accumulator := range g.accumulators {
		switch tag := firstCallTag + i; {
		case accumulator != nil:
			value, err := accumulator.Final()
			if err != nil {
				return nil, err
			}
			row = appendValue(row, value, isWord(g.calls[i].result))
		case len(g.members[tag]) == 0:
			row = append(row, nullRow(1)...)
		default:
			row = append(row, exact(tag)...)
		}
	}
	return row, nil
}
