package plpgsql

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// variablesByInput has the variable behind each input of an expression.
type variablesByInput map[logical.ColumnID]*variable

// firstArgument returns the variable that a call takes first, or nil.
func (vs variablesByInput) firstArgument(call *logical.Call) *variable {
	if len(call.Args) == 0 {
		return nil
	}
	if column, ok := call.Args[0].(*logical.Column); ok {
		return vs[column.ID]
	}
	return nil
}

// readInPlace has variable[i] go straight to the element, where it would pass all those before it.
func (vs variablesByInput) readInPlace(e logical.Expr) logical.Expr {
	call, ok := e.(*logical.Call)
	if !ok || call.Fn != function.ArrayElement {
		return e
	}
	v := vs.firstArgument(call)
	if v == nil {
		return e
	}
	return withKernel(call, func(c *function.Call, out *vector.Vector, args []*vector.Vector) error {
		out.Reset(vector.KindOf(c.Result), 0)
		dims, members := types.DecodeDims(v.value.Heap())
		for row := range c.Rows {
			var member []byte
			if at := function.ElementPosition(dims, args[1:], row); at >= 0 {
				member, _ = types.CutMember(members[v.memberStart(members, dims, at):])
			}
			out.AddMember(member)
		}
		return nil
	})
}

// changeInPlace has the new value of target, if that is target with one element set or appended,
// made without a copy. Only the last step may do so, since a later error must leave the variable as it was.
func (vs variablesByInput) changeInPlace(e logical.Expr, target *variable) logical.Expr {
	if let, ok := e.(*logical.Let); ok {
		return &logical.Let{ID: let.ID, Value: let.Value, Body: vs.changeInPlace(let.Body, target)}
	}
	call, ok := e.(*logical.Call)
	if !ok || vs.firstArgument(call) != target || !changesOneElement(call) {
		return e
	}
	if declared := target.declared; call.T.Def != declared.Def || declared.Mod != types.NoMod && call.T.Mod != declared.Mod {
		return e // a conversion follows
	}
	var subscripts []*vector.Vector
	var member []byte
	return withKernel(call, func(c *function.Call, out *vector.Vector, args []*vector.Vector) error {
		subscripts = subscripts[:0]
		for bounds := range slices.Chunk(args[2:], 2) {
			subscripts = append(subscripts, bounds[0])
		}
		member = args[1].AppendMember(member[:0], 0, c.Result.Elem)
		if !target.setElement(subscripts, member) {
			return call.Fn.Kernel(c, out, args)
		}
		out.Reset(vector.Bytes, 1)
		out.Borrow(target.value.Heap())
		out.Words[0] = target.value.Words[0]
		return nil
	})
}

// changesOneElement reports whether a call's arguments are an array, an element and any pairs of bounds that place it.
func changesOneElement(call *logical.Call) bool {
	fn := call.Fn
	appends := fn.Schema == 0 && fn.Extension == "" && (fn.Name == "||" || fn.Name == "array_append")
	return (appends || fn == function.ArrayAssign) && call.T.IsArray() && call.Args[1].Type().Is(call.T.Element())
}

func withKernel(call *logical.Call, kernel function.Kernel) *logical.Call {
	fn := *call.Fn
	fn.Kernel = kernel
	return &logical.Call{Fn: &fn, Args: call.Args, T: call.T}
}

// memberStart returns where a member starts among those of the variable's array, or for their count, where they end.
func (v *variable) memberStart(members []byte, dims []types.Dim, at int) int {
	if width := types.MemberWidth(members, v.t.Underlying().Elem, types.Cardinality(dims)); width > 0 {
		return at * width
	}
	if len(v.starts) == 0 {
		v.starts = append(v.starts, 0)
	}
	for len(v.starts) <= at {
		_, rest := types.CutMember(members[v.starts[len(v.starts)-1]:])
		v.starts = append(v.starts, len(members)-len(rest))
	}
	return v.starts[at]
}

// setElement replaces an element of the variable's array, or adds one just past a list's end, as it does without subscripts.
// It leaves any other change, and every error, to the function that the statement names: it then reports false.
func (v *variable) setElement(subscripts []*vector.Vector, member []byte) bool {
	if v.value.IsNull(0) || slices.ContainsFunc(subscripts, (*vector.Vector).HasNulls) {
		return false
	}
	encoded := v.value.Heap()
	if len(encoded)+len(member) > vector.MaxBytes/2 {
		return false
	}
	dims, members := types.DecodeDims(encoded)
	if len(dims) == 0 {
		return false
	}
	if at := function.ElementPosition(dims, subscripts, 0); at >= 0 {
		v.replaceMember(at, member)
		return true
	}
	list := dims[0]
	isNext := len(subscripts) == 0 || len(subscripts) == 1 && int(subscripts[0].Words[0]) == list.Lower+list.Len
	list.Len++
	if len(dims) > 1 || !isNext || types.CheckDims([]types.Dim{list}) != nil {
		return false
	}
	var room [32]byte
	header := types.AppendDims(room[:0], list)
	encoded = slices.Replace(encoded, 0, len(encoded)-len(members), header...)
	v.setEncoded(append(encoded, member...))
	return true
}

func (v *variable) replaceMember(at int, member []byte) {
	encoded := v.value.Heap()
	dims, members := types.DecodeDims(encoded)
	start := len(encoded) - len(members) + v.memberStart(members, dims, at)
	_, rest := types.CutMember(encoded[start:])
	end := len(encoded) - len(rest)
	if end-start != len(member) { // so the later ones move
		v.starts = v.starts[:min(len(v.starts), at+1)]
	}
	v.setEncoded(slices.Replace(encoded, start, end, member...))
}

// setEncoded gives the variable what has become of its heap.
func (v *variable) setEncoded(encoded []byte) {
	v.value.Reset(vector.Bytes, 1)
	v.value.SetAppended(0, encoded)
}
