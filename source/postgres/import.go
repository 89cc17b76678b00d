package postgres

import (
	"context"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Relation is a remote table or view, as IMPORT FOREIGN SCHEMA finds it.
type Relation struct {
	Name        string
	IsPartition bool
	Columns     []Attribute
}

// Attribute is one of its columns. Type, Collation and Default are SQL that the remote server has written.
type Attribute struct {
	Name, Type, Collation, Default string
	NotNull                        bool
}

const schemaNotFound pgerr.Code = "HV00Q"

const attributesQuery = `
SELECT c.relname, c.relispartition, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull,
	CASE WHEN coalesce(to_jsonb(a) ->> 'attgenerated', '') = '' THEN pg_get_expr(d.adbin, d.adrelid) END,
	CASE WHEN a.attcollation <> t.typcollation THEN format('%I.%I', ln.nspname, l.collname) END
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
	LEFT JOIN pg_type t ON t.oid = a.atttypid
	LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
	LEFT JOIN pg_collation l ON l.oid = a.attcollation
	LEFT JOIN pg_namespace ln ON ln.oid = l.collnamespace
WHERE n.nspname = $1 AND c.relkind IN ('r', 'v', 'f', 'm', 'p')
ORDER BY c.relname, a.attnum`

// Relations lists those of a remote schema.
func (r *Remote) Relations(ctx context.Context, schema string) (relations []Relation, _ error) {
	var rows [][][]byte
	err := r.use(ctx, func(c *connection) error {
		return c.step(ctx, func() error {
			found, err := c.query(ctx, "SELECT 1 FROM pg_namespace WHERE nspname = $1", []byte(schema))
			if err != nil {
				return err
			}
			if len(found.Rows) == 0 {
				return pgerr.New(schemaNotFound, `schema "%s" is not present on foreign server "%s"`, schema, r.Server)
			}
			if found, err = c.query(ctx, attributesQuery, []byte(schema)); err == nil {
				rows = found.Rows
			}
			return err
		})
	})
	for _, row := range rows {
		text := sliceutil.Map(row, func(field []byte) string { return string(field) })
		if len(relations) == 0 || relations[len(relations)-1].Name != text[0] {
			relations = append(relations, Relation{Name: text[0], IsPartition: text[1] == "t"})
		}
		if last := &relations[len(relations)-1]; row[2] != nil {
			last.Columns = append(last.Columns, Attribute{Name: text[2], Type: text[3], NotNull: text[4] == "t", Default: text[5], Collation: text[6]})
		}
	}
	return relations, err
}
