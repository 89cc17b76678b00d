package plpgsql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// cursorName returns what a cursor variable holds.
func (a *activation) cursorName(v *pl.Variable) types.Value {
	name := a.variables[v.Slot].get()
	if !name.t.Is(types.Refcursor) {
		panic(pgerr.New(pgerr.DatatypeMismatch, `variable "%s" must be of type cursor or refcursor`, v.Name))
	}
	return name.Value
}

func (a *activation) cursor(v *pl.Variable) frame.Cursor {
	name := a.cursorName(v)
	if name.Null {
		panic(pgerr.New(pgerr.NullValueNotAllowed, `cursor variable "%s" is null`, v.Name))
	}
	return must(a.frame.Cursor(string(name.Bytes)))
}

// open opens the cursor that a variable names or, if that is NULL, one whose name it is then given.
func (a *activation) open(s *pl.Open, pinned bool) frame.Cursor {
	name := a.cursorName(s.Cursor)
	options := frame.CursorOptions{
		Name:   string(name.Bytes),
		Scroll: s.Scroll == pl.Scrollable || s.Scroll == pl.ScrollUnspecified && a.program.Scrolls,
		Pinned: pinned,
	}
	if name.Null && s.Cursor.Constant {
		panic(pl.ErrConstant(s.Cursor))
	}
	if _, err := a.frame.Cursor(options.Name); err == nil && options.Name != "" {
		panic(pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already in use`, options.Name))
	}
	for i, arg := range s.Args {
		param := s.Cursor.Cursor.Params[i]
		a.initialize(param)
		a.assign(pl.Target{Variable: param}, a.eval(arg))
	}
	cursor := a.openQuery(s.Query, options)
	a.setDeclared(s.Cursor.Slot, types.TextValue(cursor.Name()))
	return cursor
}

func (a *activation) openQuery(q pl.Query, options frame.CursorOptions) frame.Cursor {
	p := a.prepare(q)
	defer p.release()
	cursor := must(a.frame.OpenCursor(p.only(), p.args.Clone(), options))
	a.finishSQL()
	return cursor
}

// rowReader fetches a cursor's rows as records.
type rowReader struct {
	cursor frame.Cursor
	row    typedValue
}

// move returns the number of rows that it has passed, of which row is then the last, or else one of NULLs.
func (a *activation) move(r *rowReader, direction pg.FetchDirection, count int64) int64 {
	t := recordOf(r.cursor.Fields(), &r.row.t)
	passed, err := r.cursor.Move(direction, count, func(batch *vector.Batch, _, to int) error {
		r.row.Bytes = appendRow(r.row.Bytes[:0], t.Fields, batch, to-1)
		return nil
	})
	a.refresh()
	check(err)
	if passed == 0 {
		r.row = nullRow(t)
	}
	return passed
}

func (a *activation) fetch(s *pl.Fetch) {
	a.fetched.cursor = a.cursor(s.Cursor)
	count := s.Rows
	if s.Count != nil {
		count = a.evalInt(s.Count, "relative or absolute cursor position is null")
	}
	a.rowCount = a.move(&a.fetched, s.Direction, count)
	if s.Into != nil {
		a.assignRow(s.Into, a.fetched.row)
	}
	a.setFound(a.rowCount > 0)
}

func (a *activation) forQuery(s *pl.ForQuery) jump {
	return a.forRows(&s.Loop, s.Into, a.openQuery(s.Query, frame.CursorOptions{Pinned: true, Hidden: true}))
}

func (a *activation) forCursor(s *pl.ForCursor) jump {
	wasNull := a.cursorName(s.Open.Cursor).Null
	a.initialize(s.Record)
	j := a.forRows(&s.Loop, []pl.Target{{Variable: s.Record}}, a.open(&s.Open, true))
	if wasNull {
		a.setDeclared(s.Open.Cursor.Slot, types.Null)
	}
	return j
}

// forRows runs a loop over the rows of a pinned cursor, and closes that.
func (a *activation) forRows(loop *pl.Loop, targets []pl.Target, cursor frame.Cursor) (j jump) {
	defer func() {
		cursor.Unpin()
		_ = cursor.Close() // only the loop was running it
	}()
	reader := rowReader{cursor: cursor}
	found := false
	for goesOn := true; goesOn && a.move(&reader, pg.FetchDirection_FETCH_FORWARD, 1) > 0; {
		found = true
		a.assignRow(targets, reader.row)
		goesOn, j = a.iterate(loop)
	}
	if !found {
		a.assignRow(targets, reader.row)
	}
	a.setFound(found)
	return j
}
