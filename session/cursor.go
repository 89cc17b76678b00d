package session

import (
	"fmt"
	"math"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// The bits of DeclareCursorStmt.Options.
const (
	cursorBinary   = 0x01
	cursorScroll   = 0x02
	cursorNoScroll = 0x04
	cursorHold     = 0x20
)

func (ps *portals) runDeclare(f *frame.Frame, st *frame.Statement, txn *transaction) error {
	n := st.Node.GetDeclareCursorStmt()
	p := &portal{
		hold:   n.Options&cursorHold != 0,
		scroll: n.Options&cursorScroll != 0,
		binary: n.Options&cursorBinary != 0,
	}
	switch {
	case p.scroll && n.Options&cursorNoScroll != 0:
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case !p.hold && !txn.inBlock(f):
		return errNeedsBlock("DECLARE CURSOR")
	case !parse.IsQuery(n.Query):
		return pgerr.New(pgerr.InvalidCursorDefinition, "DECLARE CURSOR must not contain SELECT ... INTO")
	}
	query := st.SubStatement(n.Query)
	result, err := f.Detached().Run(query.AsCursor(), f.Arguments().Clone())
	if err != nil {
		return err
	}
	p.adopt(query, result, system.Statement{Text: st.Source, Created: f.Started()})
	if result.RunsToEnd {
		err = pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	} else {
		err = ps.add(f.Context(), n.Portalname, p, txn)
	}
	if err != nil {
		p.close()
	}
	return err
}

// adopt makes p the portal of a statement that has started.
func (p *portal) adopt(st *frame.Statement, result *frame.Result, listed system.Statement) {
	p.result = result
	p.rows = result.Rows
	p.description.Fields = result.Fields
	p.prepared = &Prepared{Fields: result.Fields, ReturnsRows: true, statement: st, listed: listed}
}

func (ps *portals) runClose(n *pg.ClosePortalStmt) (tag string, err error) {
	if n.Portalname == "" {
		ps.closeNamed()
		return "CLOSE CURSOR ALL", nil
	}
	return "CLOSE CURSOR", ps.drop(n.Portalname)
}

// findStarted returns a cursor that is ready to move.
func (ps *portals) findStarted(f *frame.Frame, name string, txn *transaction) (*portal, error) {
	p, err := ps.find(name, "cursor")
	if err != nil {
		return nil, err
	}
	if p.result == nil { // the protocol made it
		if err := p.start(f.Detached()); err != nil {
			return nil, err
		}
	}
	p.keepPassedRows(ps.space(txn))
	return p, nil
}

// keepPassedRows lets a scrollable cursor go back.
func (p *portal) keepPassedRows(space bufferSpace) {
	if e, running := p.rows.(*frame.Execution); running && p.scroll && !p.active {
		p.rows = &buffer{space: space, source: e}
	}
}

// runFetch runs FETCH and MOVE.
func (ps *portals) runFetch(f *frame.Frame, n *pg.FetchStmt, txn *transaction) (*frame.Result, error) {
	p, err := ps.findStarted(f, n.Portalname, txn)
	if err != nil {
		return nil, err
	}
	if n.Ismove {
		count, err := p.move(n.Direction, n.HowMany, skipRows)
		return frame.Done(fmt.Sprint("MOVE ", count), err)
	}
	rows := &fetchedRows{buffer: buffer{space: ps.space(txn)}, cursor: p}
	if n.Direction == pg.FetchDirection_FETCH_FORWARD && n.HowMany > 0 {
		rows.wanted = n.HowMany // so FETCH ALL streams
	} else if _, err := p.move(n.Direction, n.HowMany, rows.add); err != nil {
		rows.Close()
		return nil, err
	}
	return &frame.Result{
		Fields:      p.description.Fields,
		ReturnsRows: true,
		Rows:        rows,
		RunsToEnd:   true,
		Binary:      p.binary,
		Tag:         "FETCH",
		CountsRows:  true,
	}, nil
}

// fetchedRows is the rows of a FETCH: those in its buffer, and then as many of the cursor's next ones as are wanted.
type fetchedRows struct {
	buffer
	cursor *portal
	wanted int64
}

func (r *fetchedRows) Next() (*vector.Batch, error) {
	if r.exhausted() && r.wanted > 0 {
		r.Close() // which only empties the buffer
		step := min(r.wanted, vector.BatchRows)
		r.wanted -= step
		if _, err := r.cursor.advance(step, r.add); err != nil {
			return nil, err
		}
	}
	return r.buffer.Next()
}

// move carries out FETCH or MOVE, and returns the number of rows that it passes to emit.
func (p *portal) move(direction pg.FetchDirection, distance int64, emit emitFunc) (count int64, err error) {
	if direction == pg.FetchDirection_FETCH_ABSOLUTE {
		return p.moveAbsolute(distance, emit)
	}
	if direction == pg.FetchDirection_FETCH_BACKWARD {
		distance = -distance
	}
	target := p.position + min(distance, math.MaxInt64/2) // ALL is MaxInt64, which would overflow
	switch {
	case direction == pg.FetchDirection_FETCH_RELATIVE || distance == 0:
		return p.moveToRow(target, emit)
	case distance > 0:
		return p.advance(distance, emit)
	default:
		return p.moveBack(max(target, 0), emit)
	}
}

// moveAbsolute counts a negative number from the end.
func (p *portal) moveAbsolute(number int64, emit emitFunc) (count int64, err error) {
	if number < 0 {
		if err := p.seek(math.MaxInt64); err != nil {
			return 0, err
		}
		number += p.position
	}
	return p.moveToRow(number, emit)
}

// moveBack emits each row on the way back to the target.
func (p *portal) moveBack(target int64, emit emitFunc) (count int64, err error) {
	for number := p.position - 1; number >= target; number-- {
		found, err := p.moveToRow(number, emit)
		count += found
		if err != nil {
			return count, err
		}
	}
	return count, nil
}

// moveToRow moves to the row with the given number, and emits it if it exists.
func (p *portal) moveToRow(number int64, emit emitFunc) (count int64, err error) {
	if err := p.seek(max(number-1, 0)); err != nil {
		return 0, err
	}
	if number <= 0 {
		return 0, nil
	}
	return p.advance(1, emit)
}

// seek makes the row with the given number the current one, or goes past the last.
func (p *portal) seek(position int64) error {
	if position < p.position {
		if !p.scroll {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
				Hint("Declare it with SCROLL option to enable backward scan.")
		}
		kept := p.rows.(*buffer)
		p.reader = reader{rows: kept}
		p.position = kept.rewind(position)
		p.atEnd = false
	}
	_, err := p.advance(position-p.position, skipRows)
	return err
}
