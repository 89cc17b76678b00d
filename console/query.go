package console

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gpgo/gpgo/internal/sliceutil"
)

// query answers one of the pages' own queries with an array of objects, whose numbers, booleans and JSON are not quoted.
func (l *login) query(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		SQL    string
		Params []string
	}
	if err := readJSON(w, r, maxRequest, &request); err != nil {
		return err
	}
	conn, err := l.takePooled(r.Context())
	if err != nil {
		return err
	}
	defer l.returnPooled(conn)

	params := sliceutil.Map(request.Params, func(param string) []byte { return []byte(param) })
	result := conn.ExecParams(r.Context(), request.SQL, params, nil, nil, nil)
	rows := []map[string]json.RawMessage{}
	bytes := 0
	for result.NextRow() {
		row := map[string]json.RawMessage{}
		for i, field := range result.FieldDescriptions() {
			row[field.Name] = asJSON(result.Values()[i], field.DataTypeOID)
			bytes += len(row[field.Name]) + perCell
		}
		if bytes > maxAnswer {
			_ = conn.Conn().Close() // which stops the statement
			closeConn(conn)
			return &failure{Message: "the answer is too large for the console"}
		}
		rows = append(rows, row)
	}
	if _, err := result.Close(); err != nil {
		return err
	}
	return writeJSON(w, rows)
}

// maxAnswer bounds the memory of a query's rows, in which a cell takes perCell bytes besides its text.
const maxAnswer, perCell = 64 << 20, 64

func isNumber(oid uint32) bool {
	return slices.Contains([]uint32{pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID}, oid)
}

func asJSON(text []byte, oid uint32) json.RawMessage {
	switch {
	case text == nil:
		return json.RawMessage("null")
	case oid == pgtype.BoolOID:
		return strconv.AppendBool(nil, text[0] == 't')
	case (isNumber(oid) || oid == pgtype.JSONOID) && json.Valid(text): // which NaN is not
		return slices.Clone(text)
	}
	quoted, _ := json.Marshal(string(text)) // a string cannot fail
	return quoted
}
