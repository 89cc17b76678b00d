package postgres

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Table is a foreign table, for one statement. It implements logical.RowSource and logical.RowSink.
type Table struct {
	def *catalog.Table
	// remote and described touch the server only once the statement is authorized and planned.
	remote    func() (*Remote, error)
	described func() (*description, error)
}

// NewTable takes the statement's context, and calls remote at most once.
func NewTable(ctx context.Context, def *catalog.Table, remote func() (*Remote, error)) *Table {
	t := &Table{def: def, remote: sync.OnceValues(remote)}
	t.described = sync.OnceValues(func() (*description, error) { return t.describe(ctx) })
	return t
}

// Name implements logical.RowSource.
func (t *Table) Name() string { return t.def.Name }

// remoteName is quoted. The caller of NewTable has given the table the option schema_name.
func (t *Table) remoteName() string {
	options := t.def.Foreign.Options
	return parse.QuoteAlways(options.Get("schema_name")) + "." + parse.QuoteAlways(cmp.Or(options.Get("table_name"), t.def.Name))
}

func (t *Table) remoteColumn(position int) string {
	column := &t.def.Columns[position]
	return cmp.Or(column.Options.Get("column_name"), column.Name)
}

// description is what the remote server says of the table.
type description struct {
	columns map[string]pgconn.FieldDescription
	rows    float64
	// isUTF8 says that it can hold any text, and that its collation C orders as gpgo does.
	isUTF8 bool
}

var estimatedRows = regexp.MustCompile(` rows=(\d+)`)

func (t *Table) describe(ctx context.Context) (*description, error) {
	remote, err := t.remote()
	if err != nil {
		return nil, err
	}
	d := &description{columns: map[string]pgconn.FieldDescription{}}
	err = remote.use(ctx, func(c *connection) error {
		d.isUTF8 = c.conn.ParameterStatus("server_encoding") == "UTF8"
		return c.step(ctx, func() error {
			// Preparing needs no privilege on the columns.
			sql := "SELECT * FROM " + t.remoteName()
			err := c.call(ctx, sql, func(ctx context.Context) error {
				statement, err := c.conn.Prepare(ctx, "", sql, nil)
				for i := 0; err == nil && i < len(statement.Fields); i++ {
					d.columns[statement.Fields[i].Name] = statement.Fields[i]
				}
				return err
			})
			if err != nil {
				return err
			}
			plan, err := c.query(ctx, "EXPLAIN SELECT FROM "+t.remoteName())
			if err != nil || len(plan.Rows) == 0 {
				return err
			}
			if m := estimatedRows.FindSubmatch(plan.Rows[0][0]); m != nil {
				d.rows, _ = strconv.ParseFloat(string(m[1]), 64)
			}
			return nil
		})
	})
	return d, err
}

// Estimate implements logical.RowSource. It leaves an error for Splits.
func (t *Table) Estimate() logical.SourceEstimate {
	d, err := t.described()
	if err != nil {
		return logical.SourceEstimate{}
	}
	return logical.SourceEstimate{Rows: d.rows}
}

// holdsAlike reports whether a column's remote values are local ones as they are, so that their binary form serves.
// Any other column comes as text, for the local type's input.
func (t *Table) holdsAlike(d *description, position int) bool {
	local, remote := t.def.Columns[position].Type.Underlying(), d.columns[t.remoteColumn(position)]
	remoteOID := catalog.OID(remote.DataTypeOID)
	isText := func(oid catalog.OID) bool { return oid == types.Text.OID || oid == types.Varchar.OID }
	switch {
	case local.Mod != types.NoMod && local.Mod != remote.TypeModifier:
		return false
	case local.OID >= catalog.FirstUserOID || strings.HasPrefix(strings.TrimPrefix(local.Name, "_"), "reg"):
		return false // each database has OIDs of its own
	}
	return local.OID == remoteOID || isText(local.OID) && isText(remoteOID)
}

// Explain implements logical.Explainer.
func (t *Table) Explain(request logical.Request) (label, text string) {
	d, err := t.described()
	if err != nil {
		return "Remote Error", err.Error()
	}
	return "Remote SQL", t.deparse(&query{isOnlyShown: true}, d, request).text
}

// Splits implements logical.RowSource.
func (t *Table) Splits(_ context.Context, request logical.Request) ([]logical.Split, error) {
	d, err := t.described()
	if err != nil {
		return nil, err
	}
	s := &split{table: t, query: t.deparse(new(query), d, request)}
	for _, position := range request.Positions {
		column := pgcopy.Column{Name: t.def.Columns[position].Name, Type: t.def.Columns[position].Type.Underlying()}
		if !t.holdsAlike(d, position) {
			column.Type = decodedFromText(column.Type)
		}
		s.columns = append(s.columns, column)
	}
	return []logical.Split{s}, nil
}

// decodedFromText returns a type like t whose binary form is t's text.
func decodedFromText(t types.T) types.T {
	def := *t.Def
	def.Decode = func(buf, text []byte, f *types.Format) (types.Value, error) {
		if err := types.CheckUTF8(text); err != nil {
			return types.Null, err
		}
		return t.Input(buf, text, f)
	}
	return types.T{Def: &def, Mod: t.Mod}
}

// split is a scan, which starts at its first Next.
type split struct {
	table   *Table
	query   *query
	columns []pgcopy.Column

	data   *copyOut
	reader *pgcopy.Reader
}

func (s *split) Next(ctx context.Context) (*vector.Batch, error) {
	if s.reader == nil {
		if err := s.start(ctx); err != nil {
			return nil, err
		}
	}
	b, err := s.reader.Next(ctx)
	if b == nil {
		return nil, err
	}
	return &vector.Batch{Rows: b.Rows, Columns: b.Columns[:len(s.columns)]}, nil
}

func (s *split) start(ctx context.Context) error {
	remote, err := s.table.remote()
	if err != nil {
		return err
	}
	if s.data, err = remote.startCopy(ctx, s.query); err != nil {
		return err
	}
	s.reader, err = pgcopy.NewReader(s.data, &pgcopy.Options{Binary: true}, s.table.def.Name, s.columns, types.DefaultFormat())
	return err
}

func (s *split) Memory() int64 {
	if s.reader == nil {
		return 0
	}
	return s.reader.Memory()
}

func (s *split) Close() {
	if s.data != nil {
		s.data.close()
	}
}
