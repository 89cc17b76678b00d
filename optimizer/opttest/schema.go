// Package opttest lets the optimizer be tested with no server and no data: it binds
// queries against tables that exist only as statistics, and prints and checks logical trees.
//
// This package is part of the engine's inside and has no stable API.
package opttest

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// Schema is some tables with their statistics. It is the binder's and the functions' Env.
type Schema struct {
	catalog *catalog.Catalog
	rows    map[catalog.OID]float64
	columns map[catalog.OID][]storage.ColumnStats
}

// NewSchema returns a schema with no tables.
func NewSchema() *Schema {
	s := &Schema{catalog: &catalog.Catalog{}, rows: map[catalog.OID]float64{}, columns: map[catalog.OID][]storage.ColumnStats{}}
	for _, o := range catalog.Bootstrap() {
		s.catalog = s.catalog.With(o)
	}
	return s
}

// Define adds tables. A table's line has its name, its rows, and "hashed" (on its first
// column), "replicated" or "random". An indented line has a column's name and type, the
// number of its values, and perhaps the least and the greatest:
//
//	orders 1500000 hashed
//	  o_orderkey int8 1500000 1 6000000
func (s *Schema) Define(t testing.TB, text string) {
	var table *catalog.Table
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if strings.HasPrefix(line, " ") {
			table = s.withColumn(t, table, words)
		} else {
			table = s.newTable(t, words)
		}
		s.catalog = s.catalog.With(table)
	}
}

func number(t testing.TB, text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

var distributions = map[string]catalog.Distribution{
	"hashed":     {Kind: catalog.Hashed, Keys: []catalog.ColumnID{1}},
	"replicated": {Kind: catalog.Replicated},
	"random":     {Kind: catalog.Random},
}

func (s *Schema) newTable(t testing.TB, words []string) *catalog.Table {
	oid := catalog.FirstUserOID + catalog.OID(len(s.rows))
	s.rows[oid] = number(t, words[1])
	distribution, known := distributions[words[2]]
	if !known {
		t.Fatalf("no distribution %q", words[2])
	}
	header := catalog.Header{OID: oid, Database: catalog.BootstrapDatabase, Schema: catalog.BootstrapSchema, Name: words[0]}
	return &catalog.Table{Header: header, Distribution: distribution}
}

func (s *Schema) withColumn(t testing.TB, table *catalog.Table, words []string) *catalog.Table {
	columnType := s.Bind(t, "select null::"+words[1]).Columns.Type(1)
	stats := storage.ColumnStats{Distinct: number(t, words[2]), Min: types.Null, Max: types.Null}
	if bounds := words[3:]; len(bounds) == 2 {
		stats.Min = s.value(t, columnType, bounds[0])
		stats.Max = s.value(t, columnType, bounds[1])
	}
	s.columns[table.OID] = append(s.columns[table.OID], stats)
	table = catalog.Clone(table)
	id := catalog.ColumnID(len(table.Columns) + 1)
	table.Columns = append(table.Columns, catalog.Column{ID: id, Name: words[0], Type: columnType})
	return table
}

func (s *Schema) value(t testing.TB, valueType types.T, text string) types.Value {
	v, err := valueType.Parse(nil, []byte(text), s.Format())
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// Bind returns the tree of a query.
func (s *Schema) Bind(t testing.TB, sql string) *logical.Query {
	statements, err := parse.Script(sql)
	if err != nil {
		t.Fatal(err)
	}
	bound, err := bind.Statement(s, statements[0].Node, bind.Params{})
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return bound.Query
}

// Stats returns what Define was told of a table.
func (s *Schema) Stats(table *catalog.Table) storage.TableStats {
	column := func(id catalog.ColumnID) storage.ColumnStats { return s.columns[table.OID][id-1] }
	return storage.TableStats{Rows: s.rows[table.OID], Column: column}
}

// system has only the schema of the built-in functions.
var system = new(catalog.Catalog).With(&catalog.Schema{Header: catalog.Header{OID: catalog.SystemSchema, Name: catalog.SystemSchemaName}})

// Scope implements bind.Env.
func (s *Schema) Scope() *catalog.Scope {
	return &catalog.Scope{
		Catalog:  s.catalog,
		System:   system,
		Database: s.catalog.Database("postgres"),
		Path:     []string{"public"},
		MayUse:   func(*catalog.Schema) bool { return true },
	}
}

// Lock implements bind.Env.
func (*Schema) Lock(catalog.OID, bind.Access) error { return nil }

// Source implements bind.Env. There are no system catalogs to read.
func (*Schema) Source(catalog.Object) logical.RowSource { return nil }

// Files implements bind.Env.
func (*Schema) Files() bind.Files { return nil }

// Format implements bind.Env and function.Env.
func (*Schema) Format() *types.Format { return types.DefaultFormat() }

// Context implements bind.Env.
func (*Schema) Context() context.Context { return context.Background() }
