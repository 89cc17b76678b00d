package export

import (
	"fmt"
	"strings"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/types"
)

// sparkTypes has Spark's name for each type that is written, but for numeric. Spark
// has no time, UUID or such interval, so it is given their stored form.
var sparkTypes = map[types.OID]string{
	types.Bool.OID:        "BOOLEAN",
	types.Int2.OID:        "SMALLINT",
	types.Int4.OID:        "INT",
	types.Int8.OID:        "BIGINT",
	types.Oid.OID:         "BIGINT",
	types.Float4.OID:      "FLOAT",
	types.Float8.OID:      "DOUBLE",
	types.Text.OID:        "STRING",
	types.Varchar.OID:     "STRING",
	types.Bpchar.OID:      "STRING",
	types.Bytea.OID:       "BINARY",
	types.JSON.OID:        "STRING",
	types.JSONB.OID:       "STRING",
	types.UUID.OID:        "BINARY",
	types.Date.OID:        "DATE",
	types.Time.OID:        "BIGINT",
	types.Timestamp.OID:   "TIMESTAMP_NTZ",
	types.Timestamptz.OID: "TIMESTAMP",
	types.Interval.OID:    "BINARY",
}

func sparkType(column *parquet.Output) string {
	name := sparkTypes[column.Scalar().OID]
	if column.Scalar().Is(types.Numeric) {
		precision, scale := column.Decimal()
		name = fmt.Sprintf("DECIMAL(%d,%d)", precision, scale)
	}
	if column.Type.IsArray() {
		return "ARRAY<" + name + ">"
	}
	return name
}

func sparkName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// sparkView declares a temporary view, which needs no metastore and takes any name.
func sparkView(t table, columns []*parquet.Output, path string) string {
	name := t.name
	if t.schema != "public" {
		name = t.schema + "__" + name
	}
	lines := make([]string, len(columns))
	for i, column := range columns {
		lines[i] = "  " + sparkName(column.Name) + " " + sparkType(column)
	}
	path = strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(path)
	return fmt.Sprintf("\nCREATE OR REPLACE TEMPORARY VIEW %s (\n%s\n) USING parquet OPTIONS (path '%s');\n",
		sparkName(name), strings.Join(lines, ",\n"), path)
}
