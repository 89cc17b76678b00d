package function

import (
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// elementwise runs a Quantifier's operator on the first element of each row's array, then on
// the second for the rows that are not yet decided, and so on.
type elementwise struct {
	// calls has one for each place in the array, so that a pattern there is compiled once. Late places share the last.
	calls []*Call
	// unread has the members that each row has yet to try.
	unread [][]byte
	// open are the rows that have some, and tried those of them that the operator is given.
	open, tried             []int32
	values, elements, holds vector.Vector
}

func (e *elementwise) apply(q Quantifier, c *Call, out, values, arrays *vector.Vector) error {
	out.Reset(vector.Word, c.Rows)
	e.unread = vector.Resize(e.unread, c.Rows)
	e.open = e.open[:0]
	for row := range c.Rows {
		out.Words[row] = int64(vector.Bit(q.All))
		if arrays.IsNull(row) {
			out.SetNull(row)
			continue
		}
		_, e.unread[row] = types.DecodeDims(arrays.Bytes(row))
		e.open = append(e.open, int32(row))
	}
	isDecided := func(row int32) bool { return len(e.unread[row]) == 0 }
	for place := 0; ; place++ {
		e.open = slices.DeleteFunc(e.open, isDecided)
		if len(e.open) == 0 {
			return nil
		}
		if err := pgerr.Interrupted(c.Ctx); err != nil {
			return err
		}
		e.takeElements(q.Operator, c.Args[1].Element(), out, values, arrays.Const)
		if len(e.tried) == 0 {
			continue
		}
		call := e.callAt(place, c)
		call.Rows = len(e.tried)
		if err := q.Operator.Kernel(call, &e.holds, []*vector.Vector{&e.values, &e.elements}); err != nil {
			return err
		}
		e.record(q.All, out)
	}
}

// takeElements makes the operator's arguments of each open row's next element. A NULL that it must not be given leaves the row unknown.
func (e *elementwise) takeElements(operator *Overload, t types.T, out, values *vector.Vector, isOneArray bool) {
	e.tried = e.tried[:0]
	e.elements.Reset(vector.KindOf(t), 0)
	var element types.Value
	for _, row := range e.open {
		element, e.unread[row] = types.NextMember(e.unread[row], t.Def)
		if !operator.CalledOnNull && (element.Null || values.IsNull(int(row))) {
			out.SetNull(int(row))
			continue
		}
		e.tried = append(e.tried, row)
		if !isOneArray {
			e.elements.AppendValue(element)
		}
	}
	if isOneArray && len(e.tried) > 0 {
		e.elements.Fill(t, element, len(e.tried))
	}
	if operator.CalledOnNull {
		e.values.Gather(values, e.tried)
	} else {
		e.values.GatherNotNull(values, e.tried)
	}
}

func (e *elementwise) callAt(place int, outer *Call) *Call {
	const most = 1024
	place = min(place, most-1)
	for len(e.calls) <= place {
		e.calls = append(e.calls, &Call{Args: []types.T{outer.Args[0], outer.Args[1].Element()}, Result: types.Bool})
	}
	call := e.calls[place]
	call.Ctx = outer.Ctx
	call.Env = outer.Env
	return call
}

// record notes the operator's results. One that is true decides ANY, and one that is false ALL.
func (e *elementwise) record(all bool, out *vector.Vector) {
	for i, row := range e.tried {
		switch holds := e.holds.Words[i] != 0; {
		case e.holds.IsNull(i):
			out.SetNull(int(row))
		case holds != all:
			out.Words[row] = int64(vector.Bit(holds))
			if out.Nulls != nil {
				out.Nulls[row] = false
			}
			e.unread[row] = nil
		}
	}
}
