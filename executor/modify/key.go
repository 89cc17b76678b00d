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

// exprKey returns the key that is some expressions over a target's row, and that an object
// owns. The definition must tell them from any others that it could have.
func exprKey(c *eval.Context, target *logical.Target, exprs []logical.Expr, owner catalog.OID, definition string) tableKey {
	reads := logical.Reads(exprs...)
	var columns []int
	first, firstIsRead := exprs[0].(*logical.Column)
	if firstIsRead {
		columns = []int{slices.Index(target.Row, first.ID)}
	}
	for i, id := range target.Row {
		if reads.Has(id) && !slices.Contains(columns, i) {
			columns = append(columns, i)
		}
	}
	key := columnKey(target.Table, columnIDs(target.Table, columns))
	key.Define(owner, definition)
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

// indexKey returns the key of an index, or of a keyed table.
func indexKey(c *eval.Context, target *logical.Target, bound *logical.IndexKey) tableKey {
	if columns := bound.Index.Columns(); columns != nil {
		return columnKey(target.Table, columns)
	}
	definition := bound.Spelling
	if bound.Index.OID == target.Table.OID {
		definition = target.Table.Keyed.PartitionFormat
	}
	for _, part := range bound.Index.Keys {
		if part.Expr != nil {
			definition += part.Expr.SQL
		}
	}
	if bound.Where == nil && !bound.Index.IsExclusion() {
		return exprKey(c, target, bound.Exprs, bound.Index.OID, definition)
	}
	// A row outside a partial index gets a last value of NULL, which matches nothing.
	exprs := append(slices.Clip(bound.Exprs), logical.True)
	if bound.Where != nil {
		definition += bound.Index.Where.SQL
		for i, e := range exprs {
			exprs[i] = &logical.Case{When: []logical.Expr{bound.Where}, Then: []logical.Expr{e}, Else: logical.Null(e.Type()), T: e.Type()}
		}
	}
	key := exprKey(c, target, exprs, bound.Index.OID, definition)
	key.Partial = true
	if bound.Index.IsExclusion() {
		key.Exclusion = exclusionOf(c, bound)
	}
	return key
}

// KeyOf returns the key of one of a target's Keys or Indexes.
func KeyOf(c *eval.Context, target *logical.Target, bound *logical.IndexKey) *index.Key {
	return indexKey(c, target, bound).Key
}

// ComputedKeys returns the keys of those of a target's Keys and Indexes that are not just columns.
func ComputedKeys(c *eval.Context, target *logical.Target) (keys []*index.Key) {
	for _, bound := range slices.Concat(target.Keys, target.Indexes) {
		if key := KeyOf(c, target, &bound); key.Compute != nil {
			keys = append(keys, key)
		}
	}
	return keys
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
