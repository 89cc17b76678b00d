package bind

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Invocation is a call of a function whose body cannot stand in for it: one in
// PL/pgSQL, or one that changes data, has several statements or calls itself.
type Invocation struct {
	Function *catalog.Function
	// Result is the type of its value, or of each of its rows.
	Result types.T
	// SelfContained is function.Overload's.
	SelfContained bool
}

// Invoker is the part of a function.Env that runs functions.
type Invoker interface {
	// Invoke returns a function's value, which lasts until the next call, or gives yield each of its rows.
	Invoke(c *function.Call, in *Invocation, args []types.Value, yield func(types.Value) error) (types.Value, error)
}

// BodyInspector is an Env that can look into the body of a function in PL/pgSQL.
type BodyInspector interface {
	// IsSelfContained reports whether a function only computes with its arguments.
	IsSelfContained(*catalog.Function) bool
}

// invoke returns a call that runs f for each row.
func (b *binder) invoke(f *catalog.Function, args []logical.Expr, result types.T) *logical.Call {
	type key struct {
		function *catalog.Function
		result   types.T
	}
	fn := b.OverloadFor(key{f, result}, func() *function.Overload {
		inspector, ok := b.Env.(BodyInspector)
		return invoker(&Invocation{Function: f, Result: result, SelfContained: ok && inspector.IsSelfContained(f)})
	})
	b.callsVolatile = b.callsVolatile || fn.Volatility == function.Volatile
	b.callsRoutines = b.callsRoutines || !fn.SelfContained
	return &logical.Call{Fn: fn, Args: args, T: result}
}

func invoker(in *Invocation) *function.Overload {
	f := in.Function
	fn := &function.Overload{
		Name: f.Name, Result: in.Result, CalledOnNull: !f.Strict, Volatility: f.Volatility,
		UserCode: true, SelfContained: in.SelfContained,
	}
	if in.SelfContained {
		fn.Volatility = min(f.Volatility, function.Stable)
	}
	if fn.Volatility == function.Volatile {
		fn.Effects = function.AnyEffects
	}
	if f.Set {
		fn.Rows = func(c *function.Call) function.RowGenerator { return &invokedSet{call: c, invocation: in} }
		return fn
	}
	fn.Kernel = function.ByRow(func(c *function.Call, args []types.Value) (types.Value, error) {
		return c.Env.(Invoker).Invoke(c, in, args, nil)
	})
	return fn
}

// invokedSet runs a set-returning function to its end, and then hands out the rows that it has kept.
type invokedSet struct {
	call       *function.Call
	invocation *Invocation

	kept function.RowStore
	// batch is the one being filled and then the one being read, of which next is the first unread row.
	batch *vector.Batch
	next  int
}

func (s *invokedSet) Start(args []*vector.Vector, row int) error {
	if s.call.NewStore == nil {
		return pgerr.Unsupported("set-returning function %s in this place", s.invocation.Function.Name)
	}
	values := make([]types.Value, len(args))
	for i, arg := range args {
		values[i] = arg.Value(row, nil)
	}
	s.kept = s.call.NewStore()
	s.batch = &vector.Batch{}
	for _, column := range setColumns(s.call.Result) {
		s.batch.Columns = append(s.batch.Columns, vector.New(column.Type))
	}
	if _, err := s.call.Env.(Invoker).Invoke(s.call, s.invocation, values, s.add); err != nil {
		return err
	}
	s.next = 0
	return s.flush()
}

// setColumns returns the columns in which a RowGenerator gives values of a type.
func setColumns(t types.T) []types.Field {
	if t.Fields != nil {
		return t.Fields
	}
	return []types.Field{{Type: t}}
}

func (s *invokedSet) add(value types.Value) error {
	if t := s.call.Result; t.Fields != nil {
		members := value.Bytes
		for i, field := range t.Fields {
			value, members = types.NextMember(members, field.Type.Def)
			s.batch.Columns[i].AppendValue(value)
		}
	} else {
		s.batch.Columns[0].AppendValue(value)
	}
	s.batch.Rows++
	if s.batch.Rows < vector.BatchRows && s.batch.StringBytes() < vector.BatchBytes {
		return nil
	}
	return s.flush()
}

func (s *invokedSet) flush() error {
	defer s.batch.Clear()
	if s.batch.Rows == 0 {
		return nil
	}
	return s.kept.Add(s.batch)
}

func (s *invokedSet) Next(out []*vector.Vector, limit int) (rows int, err error) {
	var part vector.Vector
	for rows < limit {
		if s.next == s.batch.Rows {
			if s.batch, err = s.kept.Next(); s.batch == nil {
				return rows, err
			}
			s.next = 0
		}
		end := min(s.next+limit-rows, s.batch.Rows)
		for i, column := range s.batch.Columns {
			part.Slice(column, s.next, end)
			out[i].Append(&part, nil)
		}
		rows += end - s.next
		s.next = end
	}
	return rows, nil
}
