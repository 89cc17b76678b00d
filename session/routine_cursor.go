package session

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// routineCursor implements frame.Cursor.
type routineCursor struct {
	portals *portals
	portal  *portal
	name    string
}

func (h host) AddCursor(f *frame.Frame, st *frame.Statement, result *frame.Result, options frame.CursorOptions) (frame.Cursor, error) {
	ps := &h.portals
	txn := h.transactions.current
	p := &portal{scroll: options.Scroll, pinned: options.Pinned}
	p.adopt(st, result, system.Statement{Text: st.Source, Created: f.Started()})
	name := options.Name
	if name == "" {
		name = ps.newName()
	}
	var err error
	switch {
	case !result.ReturnsRows:
		err = pgerr.New(pgerr.InvalidCursorDefinition, "cannot open %s query as cursor", result.Tag)
	case result.RunsToEnd:
		err = p.materialize(ps.space(txn))
	}
	if err == nil {
		err = ps.add(f.Context(), name, p, txn)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	p.keepPassedRows(ps.space(txn))
	return routineCursor{ps, p, name}, nil
}

// newName returns one that no portal has.
func (ps *portals) newName() string {
	for {
		ps.unnamed++
		if name := fmt.Sprintf("<unnamed portal %d>", ps.unnamed); ps.byName[name] == nil {
			return name
		}
	}
}

func (h host) Cursor(f *frame.Frame, name string) (frame.Cursor, error) {
	p, err := h.portals.findStarted(f, name, h.transactions.current)
	return routineCursor{&h.portals, p, name}, err
}

func (c routineCursor) Name() string         { return c.name }
func (c routineCursor) Fields() []bind.Field { return c.portal.description.Fields }
func (c routineCursor) Unpin()               { c.portal.pinned = false }

func (c routineCursor) Move(direction pg.FetchDirection, count int64, emit func(*vector.Batch, int, int) error) (int64, error) {
	return c.portal.move(direction, count, emit)
}

func (c routineCursor) Close() error {
	if c.portals.byName[c.name] != c.portal {
		return nil // a rollback has closed it
	}
	return c.portals.drop(c.name)
}
