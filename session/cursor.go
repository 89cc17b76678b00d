package session

import (
	"fmt"
	"math"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/system"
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

func (s *Session) declare(st *statement, n *pg.DeclareCursorStmt, args arguments) (err error) {
	p := &portal{hold: n.Options&cursorHold != 0, scroll: n.Options&cursorScroll != 0}
	switch {
	case p.scroll && n.Options&cursorNoScroll != 0:
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case !p.hold && !s.inBlock():
		return errNeedsBlock("DECLARE CURSOR")
	case !isQuery(n.Query):
		return pgerr.New(pgerr.InvalidCursorDefinition, "DECLARE CURSOR must not contain SELECT ... INTO")
	}
	query := part(st, n.Query)
	if p.result, err = s.query(query, args); err != nil {
		return err
	}
	p.prepared = &Prepared{statement: query, Fields: p.result.fields, ReturnsRows: true}
	p.prepared.listed = system.Statement{Text: st.Source, Created: s.statementStart}
	p.rows, p.layout.Fields, p.binary = p.result.rows, p.result.fields, n.Options&cursorBinary != 0
	if p.result.writes {
		err = pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	} else {
		err = s.addPortal(n.Portalname, p)
	}
	if err != nil {
		p.close()
	}
	return err
}

func (s *Session) closeCursor(n *pg.ClosePortalStmt) (tag string, err error) {
	if n.Portalname == "" {
		s.closePortals(func(p *portal) bool { return p != s.portals[""] })
		return "CLOSE CURSOR ALL", nil
	}
	_, err = s.portal(n.Portalname, "cursor")
	s.ClosePortal(n.Portalname)
	return "CLOSE CURSOR", err
}

func (s *Session) fetch(n *pg.FetchStmt) (*result, error) {
	p, err := s.portal(n.Portalname, "cursor")
	if err == nil && p.result == nil {
		err = s.start(p)
	}
	if err != nil {
		return nil, err
	}
	if e, running := p.rows.(*execution); running && p.scroll {
		p.rows = &buffer{memory: s.engine.memory, source: e}
	}
	rows := &fetching{buffer: buffer{memory: s.engine.memory}, from: p}
	switch {
	case n.Ismove:
		count, err := p.move(n, skipRows)
		return done(fmt.Sprint("MOVE ", count), err)
	case n.Direction == pg.FetchDirection_FETCH_FORWARD && n.HowMany > 0:
		rows.wanted = n.HowMany
	default:
		if _, err := p.move(n, rows.add); err != nil {
			rows.close()
			return nil, err
		}
	}
	return &result{
		fields: p.layout.Fields, returnsRows: true, rows: rows, binary: p.binary, writes: true,
		tag: func(sent int64) string { return fmt.Sprint("FETCH ", sent) },
	}, nil
}

// fetching is the rows of a FETCH: those in its buffer, and then the cursor's next ones.
type fetching struct {
	buffer
	from   *portal
	wanted int64
}

func (f *fetching) next() (*vector.Batch, error) {
	if f.read == len(f.batches) && f.wanted > 0 {
		f.close()
		step := min(f.wanted, vector.BatchRows)
		f.wanted -= step
		if _, err := f.from.advance(step, f.add); err != nil {
			return nil, err
		}
	}
	return f.buffer.next()
}

// move carries out FETCH or MOVE, and returns the number of rows that it passes to emit.
func (p *portal) move(n *pg.FetchStmt, emit func(batch *vector.Batch, from, to int) error) (count int64, err error) {
	distance := n.HowMany
	if n.Direction == pg.FetchDirection_FETCH_BACKWARD {
		distance = -distance
	}
	target := p.position + min(distance, math.MaxInt64/2)
	switch {
	case n.Direction == pg.FetchDirection_FETCH_ABSOLUTE:
		target = distance
		if distance < 0 {
			if err := p.seek(math.MaxInt64); err != nil {
				return 0, err
			}
			target += p.position
		}
	case n.Direction == pg.FetchDirection_FETCH_RELATIVE || distance == 0:
	case distance > 0:
		return p.advance(distance, emit)
	default:
		for row := p.position - 1; row >= max(target, 0) && err == nil; row-- {
			var found int64
			found, err = p.row(row, emit)
			count += found
		}
		return count, err
	}
	return p.row(target, emit)
}

// row moves to the row with the given number, and emits it if it exists.
func (p *portal) row(number int64, emit func(batch *vector.Batch, from, to int) error) (int64, error) {
	if err := p.seek(max(number-1, 0)); err != nil || number <= 0 {
		return 0, err
	}
	return p.advance(1, emit)
}

// seek makes the row with the given number the current one, or goes past the last.
func (p *portal) seek(position int64) error {
	if position < p.position {
		held, _ := p.rows.(*buffer)
		if !p.scroll {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").Hint("Declare it with SCROLL option to enable backward scan.")
		}
		p.reader, p.position, p.atEnd = reader{rows: held}, 0, false
		for held.read = 0; held.read < len(held.batches); held.read++ {
			rows := int64(held.batches[held.read].Rows)
			if p.position+rows >= position {
				break
			}
			p.position += rows
		}
	}
	_, err := p.advance(position-p.position, skipRows)
	return err
}

func skipRows(*vector.Batch, int, int) error { return nil }
