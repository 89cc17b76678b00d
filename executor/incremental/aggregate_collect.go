package incremental

import (
	"encoding/binary"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// collector is an aggregate's first stage. It groups changes by address and folds them into
// accumulators, so that a group reaches the state once however many of its rows change.
type collector struct {
	*aggregate
	records  *shuffle
	memory   memory.Reservation
	selector *keySelector
	spelled  bool
	totals   accumulators
	byCall   []function.Retractor
	args     []*eval.Expr
	orderers []*orderer // of the calls that use a map

	present vector.RowMask
	body    []byte
}

// unreservedBytes is what a collector may hold without asking.
const unreservedBytes = 2 << 20

func (a *aggregate) collect(r *run, input *node, records *shuffle) error {
	keyTypes := r.typesOf(a.keys)
	c := &collector{aggregate: a, records: records, selector: newKeySelector(keyTypes, a.isWindow), spelled: isSpelled(keyTypes)}
	c.memory.Budget = r.Memory
	defer c.memory.Release()
	c.totals, c.byCall = a.newAccumulators()
	for _, call := range a.calls {
		c.args = append(c.args, eval.Compile(r.Eval, call.arg, input.columns))
		c.orderers = append(c.orderers, newOrderer([]types.T{call.arg.Type()}, []logical.SortKey{{Desc: call.fn.Extreme > 0}}))
	}
	if len(a.keys) == 0 && r.state.Fresh() { // without GROUP BY there is a row even for no input
		c.selector.number(nil, 0)
		c.totals.resize(1)
	}
	err := r.pull(input, func(rows change) error { return c.add(rows, columnsOf(rows.Batch, input.columns, a.keys)) })
	if err != nil {
		return err
	}
	return c.flush()
}

func (c *collector) tagged(tag int) []byte {
	return binary.BigEndian.AppendUint16(c.body[:0], uint16(tag))
}

func (c *collector) add(rows change, keys []*vector.Vector) error {
	groups := c.selector.number(keys, rows.Rows)
	c.totals.resize(len(c.selector.addresses))
	for row := 0; c.spelled && row < rows.Rows; row++ {
		c.body = markSplit(appendExact(c.tagged(spellingTag), keys, row), 0)
		if err := c.records.add(c.selector.addresses[groups[row]], c.body, rows.weights[row]); err != nil {
			return err
		}
	}
	size := c.selector.size()
	for tag, expr := range c.args {
		arg, err := expr.Eval(rows.Batch)
		if err != nil {
			return err
		}
		args := &vector.Batch{Rows: rows.Rows, Columns: []*vector.Vector{arg}}
		if err := c.addArgument(tag, groups, change{args, rows.weights}); err != nil {
			return err
		}
		if c.byCall[tag] != nil {
			size += c.byCall[tag].Size()
		}
	}
	if size < unreservedBytes || size < c.records.runBytes && c.memory.Resize(size) {
		return nil
	}
	return c.flush()
}

func (c *collector) addArgument(tag int, groups []int32, values change) error {
	if values.Columns[0].HasNulls() {
		rows := c.present.NotNull(values.Columns, values.Rows)
		values = values.gather(rows)
		for i, row := range rows {
			rows[i] = groups[row]
		}
		groups = rows
	}
	if len(groups) == 0 {
		return nil
	}
	if !c.calls[tag].usesMap() {
		return c.byCall[tag].AddWeighted(groups, values.Columns[0], values.weights)
	}
	c.orderers[tag].load(values.Columns)
	for row, group := range groups {
		c.body = c.orderers[tag].append(c.tagged(tag), row)
		ordered := len(c.body) - tagBytes
		c.body = markSplit(appendExact(c.body, values.Columns, row), ordered)
		if err := c.records.add(c.selector.addresses[group], c.body, values.weights[row]); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) flush() error {
	var keys []byte
	for group, a := range c.selector.addresses {
		keys = appendExact(keys[:0], c.selector.distinct(), group)
		c.body = c.totals.save(appendMember(c.tagged(totalsTag), keys), group)
		if err := c.records.add(a, c.body, 1); err != nil {
			return err
		}
	}
	c.selector.clear()
	c.totals, c.byCall = c.newAccumulators()
	return nil
}
