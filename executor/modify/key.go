package modify

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
)

// tableKey is a index.Key that can be computed from a table's rows.
type tableKey struct {
	*index.Key
	table *catalog.Table
	// columns are the places in the table of Key.Reads.
	columns []int
	// labels name the values that messages show.
	labels []string
}

func columnKey(table *catalog.Table, ids []catalog.ColumnID) tableKey {
	key := tableKey{Key: index.ColumnKey(table, ids...), table: table}
	for _, id := range ids {
		key.columns = append(key.columns, table.Position(id))
		key.labels = append(key.labels, table.Column(id).Name)
	}
	return key
}

// exprKey returns the key that is some expressions over a target's row. Name
// must tell them from all others.
func exprKey(c *eval.Context, target *logical.Target, exprs []logical.Expr, name string) tableKey {
	var plain []int
	var reads logical.Set
	for _, e := range exprs {
		if column, ok := e.(*logical.Column); ok {
			plain = append(plain, slices.Index(target.Row, column.ID))
		}
		reads = reads.Union(logical.Reads(e))
	}
	if len(plain) == len(exprs) {
		return columnKey(target.Table, columnIDs(target.Table, plain))
	}
	var columns []int
	_, firstIsRead := exprs[0].(*logical.Column)
	if firstIsRead {
		columns = plain[:1:1]
	}
	for i, id := range target.Row {
		if reads.Has(id) && !slices.Contains(columns, i) {
			columns = append(columns, i)
		}
	}
	key := columnKey(target.Table, columnIDs(target.Table, columns))
	key.Name += name
	key.Types = nil
	key.FirstIsRead = firstIsRead
	for _, e := range exprs {
		key.Types = append(key.Types, e.Type())
	}
	compiled := eval.CompileAll(c, exprs, pick(target.Row, columns))
	key.Compute = func(reads *vector.Batch) ([]*vector.Vector, error) {
		values, err := evalAll(compiled, reads)
		if err != nil {
			return nil, err
		}
		// A probe outlasts the next use of the expressions.
		return values.Clone().Columns, nil
	}
	return key
}

// of returns the key's values for rows of the table.
func (k tableKey) of(rows *vector.Batch) ([]*vector.Vector, error) {
	reads := project(rows, k.columns)
	if k.Compute == nil {
		return reads.Columns, nil
	}
	return k.Compute(reads)
}

// Reader is a function.Env that knows who is writing. Errors show that role only what it could select.
type Reader interface {
	MayRead(*catalog.Table, []catalog.ColumnID) bool
}

func mayRead(env function.Env, table *catalog.Table, columns []int) bool {
	reader, ok := env.(Reader)
	return ok && reader.MayRead(table, columnIDs(table, columns))
}

// show prints a row of the key's values as messages do, Key (a, b)=(1, 2), or just Key if they are not to be read.
func (k tableKey) show(env function.Env, values []*vector.Vector, row int32) string {
	if !mayRead(env, k.table, k.columns) {
		return "Key"
	}
	return "Key (" + strings.Join(k.labels, ", ") + ")=(" + describe(env.Format(), k.Types[:len(k.labels)], values, int(row), 0) + ")"
}
