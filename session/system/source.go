package system

import (
	"context"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func (bootstrap) Files() bind.Files { return nil }

func (bootstrap) Source(o catalog.Object) logical.RowSource { return Source(o) }

// Source returns the rows of a system catalog or of a sequence.
func Source(relation catalog.Object) logical.RowSource { return source{relation} }

type source struct{ relation catalog.Object }

func (s source) Name() string { return s.relation.Head().Name }

func (source) Estimate() logical.SourceEstimate { return logical.SourceEstimate{} }

func (s source) Splits(ctx context.Context, request logical.Request) (_ []logical.Split, err error) {
	defer pgerr.Catch(&err)
	l := newLister(ctx, request.Env.(Env), s.relation)
	rows := l.rowsOf(s.relation)
	isSize := func(position int) bool {
		return l.columns[position].Name == "reltuples" || l.columns[position].Name == "relpages"
	}
	if s.relation.Head().OID == classCatalog && slices.ContainsFunc(request.Positions, isSize) {
		rows = l.withSizes(rows)
	}
	return []logical.Split{&listing{rows: request.Pick(rows), out: vector.NewBatch(len(request.Positions))}}, nil
}

// listing yields a catalog's rows a batch at a time.
type listing struct {
	rows, out *vector.Batch
	sent      int
}

func (l *listing) Next(context.Context) (*vector.Batch, error) {
	if l.sent == l.rows.Rows {
		return nil, nil
	}
	l.out.Slice(l.rows, l.sent, min(l.sent+vector.BatchRows, l.rows.Rows))
	l.sent += l.out.Rows
	return l.out, nil
}

func (*listing) Memory() int64 { return 0 }

func (*listing) Close() {}

// lister makes the rows of one system catalog.
type lister struct {
	Env
	ctx     context.Context
	scope   *catalog.Scope
	columns []catalog.Column
	batch   *vector.Batch
}

func newLister(ctx context.Context, env Env, relation catalog.Object) *lister {
	return &lister{Env: env, ctx: ctx, scope: env.Scope(), columns: catalog.ColumnsOf(relation)}
}

// The catalogs that are not always empty: those whose rows change only with DDL, and the others.
var definitionRows, liveRows = map[string]func(*lister){}, map[string]func(*lister){}

// objects returns the objects of a kind that the current database has, the built-in ones first.
func objects[T catalog.Object](l *lister) []T {
	builtin := slices.DeleteFunc(catalog.All[T](l.scope.System), inToolkit[T])
	return append(builtin, catalog.All[T](l.scope.Catalog)...)
}

func inToolkit[T catalog.Object](o T) bool {
	return o.Head().OID == toolkitSchema || o.Head().Schema == toolkitSchema
}

func (l *lister) rowsOf(relation catalog.Object) *vector.Batch {
	name := relation.Head().Name
	switch sequence, _ := relation.(*catalog.Sequence); {
	case sequence != nil:
		lastValue, called := l.Env.(SequenceReader).SequenceRow(sequence)
		return l.list(func(l *lister) { l.add(row{"last_value": lastValue, "is_called": called}) })
	case definitionRows[name] == nil:
		return l.list(liveRows[name])
	}
	return l.Listing(name, func() *vector.Batch { return l.list(definitionRows[name]) })
}

// list returns the rows that addRows adds, which may be nil.
func (l *lister) list(addRows func(*lister)) *vector.Batch {
	l.batch = &vector.Batch{}
	for _, c := range l.columns {
		l.batch.Columns = append(l.batch.Columns, vector.New(c.Type))
	}
	if addRows != nil {
		addRows(l)
	}
	return l.batch
}

// defineListing defines a function that returns the rows of a system catalog.
func defineListing(name, catalogName string) {
	tables := parseCatalogs()
	table := tables[slices.IndexFunc(tables, func(t *catalog.View) bool { return t.Name == catalogName })]
	var fields []string
	for _, c := range table.Columns {
		fields = append(fields, c.Name+" "+c.Type.Name)
	}
	define(name, "The rows of "+catalogName+".", kernel.F1("-> "+strings.Join(fields, ", "), func(r *kernel.Row) kernel.Set {
		env := envOf(r.Call)
		pgerr.Check(env.Scope().Catalog.Require(env.Role(), env.Scope().Object(table.OID), catalog.PrivSelect, nil))
		batch := newLister(r.Ctx, env, table).rowsOf(table)
		records, values := make([]types.Value, batch.Rows), make([]types.Value, len(batch.Columns))
		for row := range records {
			for i, column := range batch.Columns {
				values[i] = column.Value(row, nil)
			}
			records[row] = r.Record(values...)
		}
		return kernel.SetOf(records)
	}, kernel.Stable))
}
