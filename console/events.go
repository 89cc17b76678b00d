package console

import (
	"bytes"
	"context"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

// event is a line of the answer to a script. It has one of its fields, or a Tag with its Count.
type event struct {
	PID     uint32      `json:"pid,omitempty"`
	Columns []column    `json:"columns,omitzero"`
	Rows    [][]*string `json:"rows,omitempty"`
	Tag     string      `json:"tag,omitempty"`
	// Count has the rows that were left out too.
	Count  int64    `json:"count,omitempty"`
	Notice *failure `json:"notice,omitempty"`
	Error  *failure `json:"error,omitempty"`
	// Transaction comes last, and is the protocol's letter.
	Transaction string `json:"transaction,omitempty"`
}

type column struct {
	Name string `json:"name"`
	// Kind is number, time or text.
	Kind string `json:"kind"`
}

func kindOf(oid uint32) string {
	switch {
	case isNumber(oid):
		return "number"
	case oid == pgtype.DateOID || oid == pgtype.TimestampOID || oid == pgtype.TimestamptzOID:
		return "time"
	}
	return "text"
}

const (
	// A page gets at most shownRows of a result, and shownBytes of a script's.
	shownRows  = 100_000
	shownBytes = 64 << 20
	chunkBytes = 64 << 10
)

// eventStream turns the protocol's messages into events.
type eventStream struct {
	w       http.ResponseWriter
	limited bool
	// rows have yet to be sent.
	rows     [][]*string
	rowBytes int
	// count is the rows of the current result, and sentBytes the size of those of all results that were sent.
	count     int64
	sentBytes int
}

func (s *eventStream) send(e event) {
	s.flushRows()
	_ = writeJSON(s.w, e)
	_ = http.NewResponseController(s.w).Flush() // a page that has gone ends the request's context
}

func (s *eventStream) flushRows() {
	if rows := s.rows; rows != nil {
		s.rows, s.rowBytes = nil, 0
		s.send(event{Rows: rows})
	}
}

func (s *eventStream) addRow(cells [][]byte) {
	const perCell = 16
	s.count++
	if s.limited && (s.count > shownRows || s.sentBytes > shownBytes) {
		s.flushRows()
		return
	}
	row := make([]*string, len(cells))
	bytes := perCell
	for i, cell := range cells {
		if cell != nil {
			row[i] = new(string(cell))
		}
		bytes += len(cell) + perCell
	}
	s.rows = append(s.rows, row)
	s.rowBytes += bytes
	s.sentBytes += bytes
	if s.rowBytes >= chunkBytes {
		s.flushRows()
	}
}

// relay runs a script to its end. It fails only if the connection does.
func (s *eventStream) relay(conn *pgconn.PgConn, sql string) error {
	if strings.ContainsRune(sql, 0) {
		s.send(event{Error: &failure{Message: "SQL cannot hold the character NUL."}})
		s.send(event{Transaction: string(conn.TxStatus())})
		return nil
	}
	conn.Frontend().Send(&pgproto3.Query{String: sql})
	for {
		if err := conn.Frontend().Flush(); err != nil {
			return err
		}
		message, err := conn.ReceiveMessage(context.Background())
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			columns := []column{}
			for _, field := range m.Fields {
				columns = append(columns, column{string(field.Name), kindOf(field.DataTypeOID)})
			}
			s.send(event{Columns: columns})
		case *pgproto3.DataRow:
			s.addRow(m.Values)
		case *pgproto3.CopyInResponse:
			conn.Frontend().Send(&pgproto3.CopyFail{Message: "the console has no standard input; drop the file on the Data page"})
		case *pgproto3.CopyOutResponse:
			s.send(event{Columns: []column{{"data", "text"}}})
		case *pgproto3.CopyData:
			for line := range bytes.Lines(m.Data) {
				s.addRow([][]byte{bytes.TrimSuffix(line, []byte("\n"))})
			}
		case *pgproto3.CommandComplete:
			s.send(event{Tag: string(m.CommandTag), Count: s.count})
			s.count = 0
		case *pgproto3.NoticeResponse:
			s.send(event{Notice: failureOf(pgconn.ErrorResponseToPgError((*pgproto3.ErrorResponse)(m)))})
		case *pgproto3.ErrorResponse:
			s.send(event{Error: failureOf(pgconn.ErrorResponseToPgError(m))})
		case *pgproto3.ReadyForQuery:
			s.send(event{Transaction: string(m.TxStatus)})
			return nil
		}
	}
}
