package load

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// table is where some files go.
type table struct {
	name    string // as SQL spells it
	exists  bool
	columns []*column
}

type column struct {
	name string
	// t is text in place of a type that only the server knows.
	t       types.T
	labels  []string // of an enum
	notNull bool
	// isBits marks what was a BIT column in a MySQL dump.
	isBits bool
}

// columnsQuery gives a domain's column the type beneath it, and an enum's a row for each label.
const columnsQuery = `
	WITH RECURSIVE columns (number, name, type, modifier, not_null) AS (
		SELECT attnum, attname, atttypid, atttypmod, attnotnull FROM pg_catalog.pg_attribute
		WHERE attrelid = pg_catalog.to_regclass($1) AND attnum > 0 AND NOT attisdropped
	UNION ALL
		SELECT number, name, typbasetype, typtypmod, not_null OR typnotnull
		FROM columns JOIN pg_catalog.pg_type t ON t.oid = type WHERE typtype = 'd')
	SELECT name, type, modifier, not_null, enumlabel
	FROM columns JOIN pg_catalog.pg_type t ON t.oid = type LEFT JOIN pg_catalog.pg_enum ON enumtypid = type
	WHERE typtype <> 'd' ORDER BY number`

func (l *loader) findTable(name string) (*table, error) {
	result := l.conn.ExecParams(l.ctx, columnsQuery, [][]byte{[]byte(name)}, nil, nil, nil).Read()
	t := &table{name: name, exists: len(result.Rows) > 0}
	var c *column
	for _, row := range result.Rows {
		if c == nil || c.name != string(row[0]) {
			oid, _ := strconv.Atoi(string(row[1]))
			mod, _ := strconv.Atoi(string(row[2]))
			c = &column{name: string(row[0]), t: types.Text, notNull: string(row[3]) == "t"}
			if builtin, ok := types.ByOID(types.OID(oid)); ok && !builtin.IsObjectName() {
				c.t = types.T{Def: builtin.Def, Mod: int32(mod)}
			}
			t.columns = append(t.columns, c)
		}
		if label := row[4]; label != nil {
			c.labels = append(c.labels, string(label))
		}
	}
	return t, describe(result.Err)
}

func (t *table) createStatement() string {
	lines := make([]string, len(t.columns))
	for i, c := range t.columns {
		name := strings.NewReplacer(" without time zone", "", "timestamp with time zone", "timestamptz").Replace(c.t.String())
		lines[i] = "    " + parse.Quote(c.name) + " " + name
	}
	return fmt.Sprintf("CREATE TABLE %s (\n%s\n);", t.name, strings.Join(lines, ",\n"))
}
