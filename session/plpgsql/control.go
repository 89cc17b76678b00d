package plpgsql

import (
	"context"
	"math"

	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
)

// jump is the EXIT or CONTINUE that is under way, or returning. It is nil when a statement simply ends.
type jump = *pl.Exit

var returning jump = &pl.Exit{}

func (a *activation) sequence(list []pl.Statement) jump {
	for _, s := range list {
		a.place = s.Where()
		if j := a.statement(s); j != nil {
			return j
		}
	}
	return nil
}

func (a *activation) statement(statement pl.Statement) jump {
	switch s := statement.(type) {
	case *pl.Assign:
		a.assign(s.Target, a.eval(s.Value))
	case *pl.Block:
		return a.block(s)
	case *pl.Choice:
		return a.choice(s)
	case *pl.Loop:
		return a.whileLoop(s)
	case *pl.ForRange:
		return a.forRange(s)
	case *pl.ForEach:
		return a.forEach(s)
	case *pl.ForQuery:
		return a.forQuery(s)
	case *pl.ForCursor:
		return a.forCursor(s)
	case *pl.Exit:
		if s.When == nil || a.holds(s.When) {
			return s
		}
	case *pl.Return:
		if s.Value != nil {
			a.returned = a.eval(s.Value)
		}
		return returning
	default:
		a.plainStatement(s)
	}
	return nil
}

// plainStatement runs one after which the next always follows.
func (a *activation) plainStatement(statement pl.Statement) {
	switch s := statement.(type) {
	case *pl.Run:
		a.run(s)
	case *pl.Call:
		a.call(s)
	case *pl.ReturnNext:
		a.returnNext(s)
	case *pl.ReturnQuery:
		a.returnQuery(s)
	case *pl.Raise:
		a.raise(s)
	case *pl.Assert:
		a.assert(s)
	case *pl.GetDiagnostics:
		a.getDiagnostics(s)
	case *pl.Open:
		a.open(s, false)
	case *pl.Fetch:
		a.fetch(s)
	case *pl.Close:
		check(a.cursor(s.Cursor).Close())
	case *pl.EndTransaction:
		check(a.frame.EndTransaction(s.Commit, s.Chain))
		a.refresh()
	default:
		panic(pgerr.Internal("cannot run %T", s))
	}
}

func (a *activation) block(b *pl.Block) (j jump) {
	for _, v := range b.Declared {
		a.declaring = pl.Place{Line: v.Line, Kind: initializing}
		a.place = &a.declaring
		a.initialize(v)
	}
	if b.Handlers == nil {
		j = a.sequence(b.Body)
	} else {
		j = a.guarded(b)
	}
	if j != nil && j.Label == b.Label {
		return nil
	}
	return j
}

func (a *activation) choice(s *pl.Choice) jump {
	if s.Subject != nil {
		a.set(&a.variables[s.Variable.Slot], a.eval(s.Subject))
	}
	for _, branch := range s.Branches {
		if a.holds(branch.Condition) {
			return a.sequence(branch.Body)
		}
	}
	if s.MustMatch {
		panic(pgerr.New(pgerr.CaseNotFound, "case not found").Hint("CASE statement is missing ELSE part."))
	}
	return a.sequence(s.Else)
}

// iterate runs a loop's body once. It reports whether the loop goes on, and else any jump that leads out of it.
func (a *activation) iterate(loop *pl.Loop) (goesOn bool, _ jump) {
	if ctx := a.frame.Context(); ctx.Err() != nil {
		check(context.Cause(ctx))
	}
	j := a.sequence(loop.Body)
	a.place = &loop.Place
	if j == nil || j.Label == loop.Label {
		return j == nil || j.Continue, nil
	}
	return false, j
}

func (a *activation) whileLoop(s *pl.Loop) (j jump) {
	for goesOn := true; goesOn && (s.While == nil || a.holds(s.While)); {
		goesOn, j = a.iterate(s)
	}
	return j
}

func (a *activation) forRange(s *pl.ForRange) (j jump) {
	from := a.evalInt(s.From, "lower bound of FOR loop cannot be null")
	to := a.evalInt(s.To, "upper bound of FOR loop cannot be null")
	step := int64(1)
	if s.By != nil {
		step = a.evalInt(s.By, "BY value of FOR loop cannot be null")
		if step <= 0 {
			panic(pgerr.New(pgerr.InvalidParameterValue, "BY value of FOR loop must be greater than zero"))
		}
	}
	least, most := int64(math.MinInt32), to
	if s.Reverse {
		least = to
		most = math.MaxInt32
		step = -step
	}
	a.variables[s.Variable.Slot].declared = types.Int4
	found := false
	for i, goesOn := from, true; goesOn && least <= i && i <= most; i += step {
		found = true
		a.setDeclared(s.Variable.Slot, types.IntValue(i))
		goesOn, j = a.iterate(&s.Loop)
	}
	a.setFound(found)
	return j
}

func (a *activation) forEach(s *pl.ForEach) (j jump) {
	subject := a.eval(s.Array)
	t := subject.t.Underlying()
	switch {
	case subject.Null:
		panic(pgerr.New(pgerr.NullValueNotAllowed, "FOREACH expression must not be null"))
	case !t.IsArray():
		panic(pgerr.New(pgerr.DatatypeMismatch, "FOREACH expression must yield an array, not type %s", subject.t))
	}
	dims, members := types.DecodeDims(subject.Clone().Bytes)
	a.checkSlice(s, len(dims))
	count := types.Cardinality(dims)
	for left, goesOn := count, true; goesOn && left > 0; {
		item := typedValue{t: t.Element()}
		if s.Slice == 0 {
			item.Value, members = types.NextMember(members, t.Elem)
			left--
		} else {
			sliceDims := dims[len(dims)-s.Slice:]
			item.t = t
			item.Value, members = nextSlice(members, t.Elem, sliceDims)
			left -= types.Cardinality(sliceDims)
		}
		if len(s.Into) == 1 {
			a.assign(s.Into[0], item)
		} else if item.t.IsRow() {
			a.assignRow(s.Into, item)
		} else {
			panic(pgerr.New(pgerr.DatatypeMismatch, "cannot assign non-composite value to a row variable"))
		}
		goesOn, j = a.iterate(&s.Loop)
	}
	a.setFound(count > 0)
	return j
}

func (a *activation) checkSlice(s *pl.ForEach, dims int) {
	switch takesArrays := len(s.Into) == 1 && a.typeOf(s.Into[0]).IsArray(); {
	case s.Slice > dims:
		panic(pgerr.New(pgerr.ArraySubscriptError, "slice dimension (%d) is out of the valid range 0..%d", s.Slice, dims))
	case s.Slice > 0 && !takesArrays:
		panic(pgerr.New(pgerr.DatatypeMismatch, "FOREACH ... SLICE loop variable must be of an array type"))
	case s.Slice == 0 && takesArrays:
		panic(pgerr.New(pgerr.DatatypeMismatch, "FOREACH loop variable must not be of an array type"))
	}
}

// nextSlice returns the array of the first elements, as many as the given dimensions hold, and the rest.
func nextSlice(members []byte, element *types.Def, dims []types.Dim) (_ types.Value, rest []byte) {
	rest = members
	for range types.Cardinality(dims) {
		_, rest = types.NextMember(rest, element)
	}
	return types.Value{Bytes: append(types.AppendDims(nil, dims...), members[:len(members)-len(rest)]...)}, rest
}
