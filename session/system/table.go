package system

import (
	"context"
	_ "embed"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
)

var (
	//go:embed catalogs.txt
	catalogsText string
	//go:embed views.sql
	viewsText string
)

const (
	informationSchema catalog.OID = 13000
	firstViewOID      catalog.OID = 13100
)

// secretCatalogs hold passwords, and are for superusers.
var secretCatalogs = map[string]bool{"pg_authid": true, "pg_shadow": true, "pg_user_mapping": true}

// Catalog returns the built-in objects.
var Catalog = sync.OnceValue(func() *catalog.Catalog {
	c := new(catalog.Catalog)
	for oid, name := range map[catalog.OID]string{catalog.SystemSchema: catalog.SystemSchemaName, informationSchema: "information_schema"} {
		c = c.With(&catalog.Schema{Header: catalog.Header{OID: oid, Name: name, Owner: catalog.BootstrapRole, Grants: catalog.PublicSchemaGrants(catalog.BootstrapRole)}})
	}
	for _, table := range parseCatalogs() {
		c = c.With(table)
	}
	for i, s := range must(parse.Script(viewsText)) {
		n := s.Node.GetViewStmt()
		view := builtinView(firstViewOID+catalog.OID(i), n.View.Relname)
		if n.View.Schemaname != "" {
			view.Schema = informationSchema
		}
		view.Query = &catalog.Expr{SQL: must(parse.Print(n.Query))}
		for j, f := range must(bind.StoredQuery(bootstrap{c}, view.Query, 0)).Fields {
			view.Columns = append(view.Columns, catalog.Column{ID: catalog.ColumnID(j + 1), Name: f.Name, Type: f.Type})
		}
		c = c.With(view)
	}
	return c
})

func builtinView(oid catalog.OID, name string) *catalog.View {
	view := &catalog.View{Header: catalog.Header{OID: oid, Schema: catalog.SystemSchema, Name: name, Owner: catalog.BootstrapRole}}
	if !secretCatalogs[name] {
		view.Grants = []catalog.Grant{{Grantor: catalog.BootstrapRole, Privileges: catalog.PrivSelect}}
	}
	return view
}

func parseCatalogs() (tables []*catalog.View) {
	for line := range strings.Lines(catalogsText) {
		words := strings.Fields(line)
		if line[0] == '#' {
			continue
		}
		if line[0] != '\t' {
			tables = append(tables, builtinView(catalog.OID(must(strconv.Atoi(words[1]))), words[0]))
			continue
		}
		table := tables[len(tables)-1]
		for _, word := range words {
			name, typeName, _ := strings.Cut(word, ":")
			typeName, nullable := strings.CutSuffix(typeName, "?")
			t, ok := types.ByName(typeName)
			if !ok {
				panic(fmt.Sprintf("%s.%s has an unknown type", table.Name, name))
			}
			table.Columns = append(table.Columns, catalog.Column{ID: catalog.ColumnID(len(table.Columns) + 1), Name: name, Type: t, NotNull: !nullable})
		}
	}
	return tables
}

// bootstrap is the environment in which the built-in views are first bound.
type bootstrap struct{ system *catalog.Catalog }

func (b bootstrap) Scope() *catalog.Scope {
	return &catalog.Scope{Catalog: new(catalog.Catalog), System: b.system, Database: &catalog.Database{}, MayUse: func(*catalog.Schema) bool { return true }}
}
func (bootstrap) Lock(catalog.OID, bind.Access) error       { return nil }
func (bootstrap) Source(o catalog.Object) logical.RowSource { return Source(o) }
func (bootstrap) Format() *types.Format                     { return types.DefaultFormat() }

// row is a row of a system catalog, by column name. A column that it leaves out
// is NULL if it may be, and otherwise zero, false or empty.
type row map[string]any

// lister makes the rows of one system catalog.
type lister struct {
	Env
	ctx     context.Context
	scope   *catalog.Scope
	columns []catalog.Column
	batch   *vector.Batch
}

// The catalogs that are not always empty: those whose rows change only with DDL, and the others.
var definitionRows, liveRows = map[string]func(*lister){}, map[string]func(*lister){}

// objects returns the objects of a kind that the current database has, the built-in ones first.
func objects[T catalog.Object](l *lister) []T {
	all := catalog.All[T](l.scope.System)
	for _, o := range catalog.All[T](l.scope.Catalog) {
		if database := o.Head().Database; database == 0 || database == l.scope.Database.OID {
			all = append(all, o)
		}
	}
	return all
}

func (l *lister) add(r row) {
	used := 0
	for i, c := range l.columns {
		given, ok := r[c.Name]
		used += vector.Bit(ok)
		v := valueOf(reflect.ValueOf(given), c.Type)
		if v.Null && c.NotNull {
			if v = (types.Value{}); c.Type.IsArray() {
				v = types.ArrayValue(c.Type.Element())
			}
		}
		l.batch.Columns[i].AppendValue(v)
	}
	if l.batch.Rows++; used != len(r) {
		panic(pgerr.Internal("a system catalog's row names a column that it lacks: %v", r))
	}
}

// valueOf converts a Go value to one of type t. A nil slice or pointer, and the zero time, are NULL.
func valueOf(v reflect.Value, t types.T) types.Value {
	switch {
	case !v.IsValid(), (v.Kind() == reflect.Slice || v.Kind() == reflect.Pointer || v.Kind() == reflect.Struct) && v.IsZero():
		return types.Null
	case v.Kind() == reflect.Pointer:
		return valueOf(v.Elem(), t)
	case v.Kind() == reflect.Struct:
		return types.IntValue(datetime.FromTime(v.Interface().(time.Time)))
	case v.Kind() == reflect.Slice:
		elements, words := make([]types.Value, v.Len()), make([]int64, v.Len())
		for i := range elements {
			elements[i] = valueOf(v.Index(i), t.Element())
			words[i] = elements[i].Word
		}
		if t.Elem.Array != t.Def {
			return types.VectorValue(words...)
		}
		return types.ArrayValue(t.Element(), elements...)
	case v.Kind() == reflect.String:
		return types.TextValue(v.String())
	case v.Kind() == reflect.Bool:
		return types.BoolValue(v.Bool())
	case t.Rep == types.RepFloat:
		return types.FloatValue(float64(v.Convert(reflect.TypeFor[float32]()).Interface().(float32)))
	}
	return types.IntValue(v.Convert(reflect.TypeFor[int64]()).Int())
}

// orNull returns nil, for NULL, in place of a zero value.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// pick is a conditional expression, for the cells of rows.
func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// Source returns the rows of a system catalog or of a sequence.
func Source(relation catalog.Object) logical.RowSource { return source{relation} }

type source struct{ relation catalog.Object }

func (s source) Name() string { return s.relation.Head().Name }

func (s source) Open(ctx context.Context, env function.Env) (_ func() (*vector.Batch, error), err error) {
	defer pgerr.Catch(&err)
	l := &lister{Env: env.(Env), ctx: ctx, scope: env.(Env).Scope(), columns: catalog.ColumnsOf(s.relation)}
	rows := l.rowsOf(s.relation)
	part, sent := vector.NewBatch(len(l.columns)), 0
	return func() (*vector.Batch, error) {
		if sent == rows.Rows {
			return nil, nil
		}
		from := sent
		sent = min(sent+vector.BatchRows, rows.Rows)
		part.Slice(rows, from, sent)
		return part, nil
	}, nil
}

func (l *lister) rowsOf(relation catalog.Object) *vector.Batch {
	name := relation.Head().Name
	switch sequence, _ := relation.(*catalog.Sequence); {
	case sequence != nil:
		position := l.Txn().Store().SequencePosition(sequence)
		return l.list(func(l *lister) { l.add(row{"last_value": position.Value, "is_called": position.Called}) })
	case definitionRows[name] == nil:
		return l.list(liveRows[name])
	}
	rows := l.Listing(name, func() *vector.Batch { return l.list(definitionRows[name]) })
	if relation.Head().OID == classCatalog {
		return l.withSizes(rows)
	}
	return rows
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
