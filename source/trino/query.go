package trino

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/vector"
)

// Describe returns a query's columns, without running it.
func (c *Cluster) Describe(ctx context.Context, sql string) (fields []types.Field, _ error) {
	s, err := c.newStatement("")
	if err != nil {
		return nil, err
	}
	defer s.close()
	if _, err := s.run(ctx, "PREPARE described FROM "+sql); err != nil {
		return nil, err
	}
	rows, err := s.run(ctx, "DESCRIBE OUTPUT described")
	if err != nil {
		return nil, err
	}
	const nameColumn, typeColumn = 0, 4
	for _, row := range rows {
		if name, t := row.Index(nameColumn), row.Index(typeColumn); t != "" && name.Kind() == jsondoc.String && t.Kind() == jsondoc.String {
			fields = append(fields, types.Field{Name: types.Clip(name.Text(), types.MaxNameLen), Type: typeOf(t.Text())})
		}
	}
	if fields == nil {
		return nil, pgerr.Unsupported("a statement that returns no rows in trino_query")
	}
	return fields, nil
}

// Query is the rows of one. It implements logical.RowSource.
type Query struct {
	// Fields are matched with Trino's columns by position.
	Fields []types.Field
	// Prepare is called before each run, and returns where that is and its text.
	Prepare func() (_ *Cluster, sql string, _ error)
}

// Name implements logical.RowSource.
func (*Query) Name() string { return "trino_query" }

// Estimate implements logical.RowSource. One goroutine reads the rows, so they keep their order.
func (*Query) Estimate() logical.SourceEstimate { return logical.SourceEstimate{} }

// Splits implements logical.RowSource.
func (q *Query) Splits(_ context.Context, request logical.Request) ([]logical.Split, error) {
	cluster, sql, err := q.Prepare()
	if err != nil {
		return nil, err
	}
	s, err := cluster.newStatement(sql)
	if err != nil {
		return nil, err
	}
	batch := new(vector.Batch)
	for _, position := range request.Positions {
		batch.Columns = append(batch.Columns, vector.New(q.Fields[position].Type.Underlying()))
	}
	return []logical.Split{&split{statement: s, fields: q.Fields, positions: request.Positions, batch: batch}}, nil
}

type split struct {
	*statement
	fields    []types.Field
	positions []int
	// converters has one for each of positions, once Trino has told its columns.
	converters []converter
	// rows are what is left of a page, which takes pageBytes.
	rows      []jsondoc.Doc
	pageBytes int64
	values    []jsondoc.Doc
	batch     *vector.Batch
}

func (s *split) Next(ctx context.Context) (*vector.Batch, error) {
	for len(s.rows) == 0 {
		p, err := s.nextPage(ctx)
		if p == nil {
			return nil, err
		}
		if err := s.take(p); err != nil {
			return nil, err
		}
	}
	s.batch.Clear()
	for ; len(s.rows) > 0 && s.batch.Rows < vector.BatchRows; s.rows = s.rows[1:] {
		if err := s.addRow(s.rows[0]); err != nil {
			return nil, err
		}
	}
	return s.batch, nil
}

func (s *split) take(p *page) error {
	s.rows = p.rows()
	s.pageBytes = int64(len(p.Data))
	if p.Columns == nil && s.rows == nil {
		return nil
	}
	if len(p.Columns) != len(s.fields) {
		return pgerr.New(pgerr.DatatypeMismatch, "the query on Trino returns %d columns, and %d are expected", len(p.Columns), len(s.fields))
	}
	if s.converters == nil {
		for _, position := range s.positions {
			s.converters = append(s.converters, newConverter(p.Columns[position].Type, s.fields[position].Type.Underlying()))
		}
	}
	return nil
}

func (s *split) addRow(row jsondoc.Doc) error {
	s.values = slices.AppendSeq(s.values[:0], row.Elements())
	if len(s.values) != len(s.fields) {
		return pgerr.New(pgerr.ProtocolViolation, `server "%s" has sent a row of the wrong length`, s.Name)
	}
	for i, position := range s.positions {
		value, err := s.converters[i](s.values[position])
		if err != nil {
			return pgerr.From(err).Where(`column "%s" of trino_query on server "%s"`, s.fields[position].Name, s.Name)
		}
		s.batch.Columns[i].AppendValue(value)
	}
	s.batch.Rows++
	return nil
}

func (s *split) Memory() int64 { return 2 * s.pageBytes }

func (s *split) Close() { s.close() }
