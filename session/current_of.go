package session

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// notingRowIDs takes the hidden columns off the batches that go to emit, and keeps those of the last row.
func (p *portal) notingRowIDs(emit emitFunc) emitFunc {
	return func(batch *vector.Batch, from, to int) error {
		fields := len(p.description.Fields)
		p.current = p.current[:0]
		for _, ids := range batch.Columns[fields:] {
			p.current = append(p.current, ids.Value(to-1, nil).Word)
		}
		return emit(&vector.Batch{Rows: batch.Rows, Columns: batch.Columns[:fields]}, from, to)
	}
}

func (h host) CurrentRow(cursor string, table *catalog.Table) (int64, error) {
	h.portals.mu.Lock()
	defer h.portals.mu.Unlock()
	p, err := h.portals.find(cursor, "cursor")
	if err != nil {
		return 0, err
	}
	refuse := func(format string, args ...any) (int64, error) {
		return 0, pgerr.New(pgerr.InvalidCursorState, `cursor "%s" `+format, append([]any{cursor}, args...)...)
	}
	if p.committed {
		return refuse("is held from a previous transaction")
	}
	if p.result == nil {
		return refuse("is not positioned on a row")
	}
	rows := p.result.Cursor
	switch at := slices.Index(rows.Tables, table.OID); {
	case at < 0 && rows.Locked:
		return refuse(`does not have a FOR UPDATE/SHARE reference to table "%s"`, table.Name)
	case at < 0:
		return refuse(`is not a simply updatable scan of table "%s"`, table.Name)
	case slices.Contains(rows.Tables[at+1:], table.OID):
		return refuse(`has multiple FOR UPDATE/SHARE references to table "%s"`, table.Name)
	case p.position == 0 || p.atEnd:
		return refuse("is not positioned on a row")
	default:
		return p.current[at], nil
	}
}
