package session

import (
	"math"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

const allRows = math.MaxInt64

// portal is a statement with its arguments, which runs as its rows are fetched. A cursor is one too.
type portal struct {
	prepared    *Prepared
	args        frame.Arguments
	description RowDescription
	// argsMemory is set if the arguments are large.
	argsMemory *memory.Reservation
	// record is set between two parts of its statement.
	record *record
	// result is nil until the portal starts.
	result *frame.Result
	reader
	// position is the number of the current row: 0 before the first, and one more than the last after it.
	position int64
	atEnd    bool
	// current has the ids of the stored rows that make the current one, for each of the result's Cursor.Tables.
	current []int64

	// savepointDepth is the number of savepoints under which it was made.
	savepointDepth int
	// hold, scroll and binary are the options of DECLARE.
	hold, scroll, binary bool
	// pinned is set for the cursor of a routine's loop.
	pinned bool
	// active is set while its statement is running.
	active bool
	// committed is set once a held cursor has outlived its transaction.
	committed bool
	// failed is set once its statement has raised an error, after which its rows are lost.
	failed bool
}

// close frees the portal's rows, and ends a statement that the client has left unfinished.
func (p *portal) close() {
	p.reader.close()
	if p.record != nil {
		p.record.finish(nil)
		p.record = nil
	}
}

// start runs the portal's statement up to its first row.
func (p *portal) start(f *frame.Frame) error {
	result, err := f.Run(p.prepared.statement, p.args)
	if err != nil {
		return err
	}
	p.result = result
	p.rows = result.Rows
	if !sameFields(result.Fields, p.description.Fields) {
		return errResultChanged()
	}
	return nil
}

// send gives the client up to limit rows, printed under the settings of the frame that asks for them.
func (p *portal) send(f *frame.Frame, client Client, limit int64) (sent int64, err error) {
	if p.rows == nil {
		return 0, nil
	}
	if !p.result.ReturnsRows {
		return p.advance(limit, skipRows)
	}
	format := f.Format()
	return p.advance(limit, func(batch *vector.Batch, from, to int) error {
		return client.Rows(f.Context(), p.description, batch, from, to, format)
	})
}

// advance moves forward by up to limit rows. A portal that cannot go back frees its rows at their end.
func (p *portal) advance(limit int64, emit emitFunc) (count int64, err error) {
	if p.failed {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor cannot be run after it has failed")
	}
	if p.active {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor cannot be run by a function that it calls")
	}
	p.active = true
	defer func() { p.active = false }()
	if e := p.running(); e != nil && limit != allRows {
		e.Pace()
	}
	if p.result != nil && p.result.Cursor.Tables != nil {
		emit = p.notingRowIDs(emit)
	}
	count, err = p.read(limit, emit)
	p.position += count
	p.failed = err != nil
	if count < limit && !p.atEnd {
		p.atEnd = true
		p.position++
	}
	if p.atEnd && !p.scroll {
		p.close()
	}
	return count, err
}

// keepRows runs the portal's statement to its end, and keeps the rows that are yet to be fetched.
func (p *portal) keepRows(space bufferSpace) error {
	p.active = true
	defer func() { p.active = false }()
	return p.materialize(space)
}
