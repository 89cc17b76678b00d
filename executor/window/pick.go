package window

import (
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// lag, lead, first_value, last_value and nth_value pick a row for each row, and
// evaluate their first argument on it. A row that none picks raises no error.

// noRow is the pick of a row whose result is NULL or the call's default.
const noRow = -1

// secondArgument returns the offset or position of each row, or nil if the call has none.
func (c *Computer) secondArgument(call *call) (*vector.Vector, error) {
	if len(call.args) < 2 {
		return nil, nil
	}
	return call.args[1].Eval(c.rows)
}

func (c *Computer) shift(call *call, backwards bool) error {
	offsets, err := c.secondArgument(call)
	if err != nil {
		return err
	}
	if err := c.findCandidates(call); err != nil {
		return err
	}
	var defaulted []int32
	c.picks = vector.Resize(c.picks, c.rows.Rows)
	for i := range c.picks {
		c.picks[i] = noRow
		offset := int64(1)
		if offsets != nil {
			if offsets.IsNull(i) {
				continue
			}
			offset = offsets.Words[i]
		}
		if backwards {
			offset = -offset
		}
		row := c.candidates.shifted(i, offset)
		partition := c.partitions.around(i)
		c.requireInside(i, row)
		if row >= int64(partition.from) && row < int64(partition.to) {
			c.picks[i] = int32(row)
		} else if len(call.args) > 2 {
			defaulted = append(defaulted, int32(i))
		}
	}
	values, err := c.pickedValues(call)
	if err == nil && defaulted != nil {
		values, err = c.withDefaults(values, call.args[2], defaulted)
	}
	if err != nil {
		return err
	}
	call.out.GatherPadded(values, c.picks)
	return nil
}

// withDefaults adds a default to values for each of the given rows, and makes it their pick.
func (c *Computer) withDefaults(values *vector.Vector, fallback *eval.Expr, rows []int32) (*vector.Vector, error) {
	defaults, err := fallback.EvalRows(c.rows, rows)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		c.picks[row] = int32(values.Len() + i)
	}
	all := &vector.Vector{}
	all.Append(values, nil)
	all.Append(defaults, nil)
	return all, nil
}

func (c *Computer) pickFromFrame(call *call) error {
	positions, err := c.secondArgument(call)
	if err != nil {
		return err
	}
	if err := c.findFrames(call); err != nil {
		return err
	}
	if err := c.findCandidates(call); err != nil {
		return err
	}
	isLast := call.Fn.Name == "last_value"
	c.picks = vector.Resize(c.picks, c.rows.Rows)
	for i := range c.picks {
		parts := c.frameParts(i, call.Frame.Exclude)
		c.requireInside(i, int64(c.frames[i].edge(isLast)))
		nth := int64(1)
		switch {
		case isLast:
			nth = c.candidates.count(parts[0]) + c.candidates.count(parts[1]) + c.candidates.count(parts[2])
		case positions == nil:
		case positions.IsNull(i):
			nth = 0
		default:
			if nth = positions.Words[i]; nth <= 0 {
				return pgerr.New(pgerr.InvalidArgumentForNthValueFunction, "argument of nth_value must be greater than zero")
			}
		}
		c.picks[i] = noRow
		for k := 0; k < len(parts) && nth > 0; k++ {
			count := c.candidates.count(parts[k])
			if nth <= count {
				c.picks[i] = c.candidates.nth(parts[k], nth)
			}
			nth -= count
		}
		if nth > 0 || call.IgnoresNulls && c.picks[i] == noRow {
			c.requireInside(i, int64(c.frames[i].edge(!isLast)))
		}
	}
	values, err := c.pickedValues(call)
	if err != nil {
		return err
	}
	call.out.GatherPadded(values, c.picks)
	return nil
}

// pickedValues evaluates the first argument, and makes the picks positions in the result.
func (c *Computer) pickedValues(call *call) (*vector.Vector, error) {
	if call.IgnoresNulls {
		return c.candidates.values, nil
	}
	// Evaluating every row once is quicker, if that raises no error and cannot be noticed.
	if logical.CanRetry(call.Args[0]) {
		if values, err := call.args[0].Eval(c.rows); !pgerr.IsRowError(err) {
			return values, err
		}
	}
	var picked []int32
	for i, row := range c.picks {
		c.picks[i] = noRow
		if row != noRow && c.wantsResult(i) {
			c.picks[i] = int32(len(picked))
			picked = append(picked, row)
		}
	}
	if picked == nil {
		return vector.New(call.result), nil
	}
	rows := vector.NewBatch(len(c.rows.Columns))
	rows.Gather(c.rows, picked)
	return call.args[0].Eval(rows)
}

// wantsResult is false for a row that is only an excerpt's context.
func (c *Computer) wantsResult(row int) bool { return c.excerpt.To == 0 || c.excerpt.wants(row) }
