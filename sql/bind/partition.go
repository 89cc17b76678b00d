package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/dml"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// readPartitions completes the scan of a partitioned table. With ONLY it has no rows.
func (b *binder) readPartitions(scan *logical.Scan, r *pg.RangeVar) {
	scan.Partitions = &logical.PartitionScan{Partitions: *b.dml.Partitions(scan.Table, b.TableColumns(scan.Table)), Only: !r.Inh}
	if node := scan.Partitions.Node; slices.ContainsFunc(node.Tree.Foreign, node.Has) {
		b.Transient = true
		role := b.Role // which the planner's calls would no longer find
		scan.Partitions.ForeignRows = func(leaf *catalog.Table, columns []catalog.ColumnID) (logical.Node, []logical.ColumnID) {
			return b.foreignRows(leaf, columns, role)
		}
	}
}

// foreignRows binds some columns of a foreign leaf.
func (b *binder) foreignRows(leaf *catalog.Table, columns []catalog.ColumnID, role catalog.OID) (logical.Node, []logical.ColumnID) {
	b.Enter()
	defer b.Leave()
	scan := b.foreignScan(leaf, role)
	fields := sliceutil.Map(columns, func(id catalog.ColumnID) types.Field {
		return types.Field{Name: leaf.Column(id).Name, Type: leaf.Column(id).Type}
	})
	rows, ids := b.outsideRows(scan, leaf.Name, fields)
	scan.Positions = sliceutil.Map(columns, leaf.Position)
	return rows, ids
}

// Later implements dml.Queries.
func (b *binder) Later() dml.Later {
	columns := b.Columns
	return func(env function.Env) *dml.Binder {
		later := newBinder(env.(Env), Params{})
		later.Columns = columns.Fork()
		return &later.dml
	}
}

// Partitions binds the keys of the tree that a table is in.
func Partitions(env Env, table *catalog.Table) (_ *logical.Partitions, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	return b.dml.Partitions(table, b.TableColumns(table)), nil
}

var boundClause = &scope.Clause{Name: "partition bound", Standalone: "partition bound"}

func (b *binder) partitionBound(n *pg.Node) logical.Expr {
	parse.Walk(n, func(m proto.Message) bool {
		if ref, ok := m.(*pg.ColumnRef); ok {
			panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use column reference in partition bound expression").At(ref.Location))
		}
		return true
	})
	b.Enter()
	defer b.Leave()
	return b.ExprIn(boundClause, n)
}

// PartitionValue binds an expression in a partition's bound as a value of a key, which has the given type and label.
func PartitionValue(env Env, n *pg.Node, params Params, t types.T, key string) (_ logical.Expr, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, params)
	e := b.partitionBound(n)
	converted, ok := b.coerce.Try(e, t, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, `specified value cannot be cast to type %s for column "%s"`, t, key).At(b.LocationOf(e)))
	}
	return converted, nil
}

// PartitionStep binds the expression of EVERY for a key of the given type.
func PartitionStep(env Env, n *pg.Node, key types.T) (_ logical.Expr, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	step := b.partitionBound(n)
	t := step.Type()
	switch isNumber := key.Category == types.CategoryNumeric; {
	case isNumber && (build.IsUntyped(step) || key.Rep != types.RepInt):
		t = key.Plain()
	case build.IsUntyped(step):
		t = types.Interval
	}
	return b.coerce.Assign(step, t, "EVERY", "expression"), nil
}
