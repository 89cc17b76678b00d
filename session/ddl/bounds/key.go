package bounds

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const maxKeys = 32

var strategies = map[pg.PartitionStrategy]catalog.Strategy{
	pg.PartitionStrategy_PARTITION_STRATEGY_RANGE: catalog.ByRange,
	pg.PartitionStrategy_PARTITION_STRATEGY_LIST:  catalog.ByList,
	pg.PartitionStrategy_PARTITION_STRATEGY_HASH:  catalog.ByHash,
}

func errDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidObjectDefinition, format, args...)
}

// Partitioning returns that of a table's PARTITION BY clause, with the chain of the levels below.
func Partitioning(e *object.Env, table *catalog.Table, clause *parse.PartitionBy) *catalog.Partitioning {
	if len(clause.Levels) > parse.MaxPartitionLevels {
		panic(parse.ErrTooManyLevels())
	}
	var first *catalog.Partitioning
	next := &first
	for _, level := range clause.Levels {
		p := &catalog.Partitioning{Strategy: strategies[level.Strategy]}
		switch keys := len(level.PartParams); {
		case keys > maxKeys:
			panic(pgerr.New(pgerr.TooManyColumns, "cannot partition using more than %d columns", maxKeys))
		case keys > 1 && p.Strategy == catalog.ByList && clause.Partitions == nil: // only Greenplum can
			panic(errDefinition(`cannot use "list" partition strategy with more than one column`))
		}
		for i, param := range level.PartParams {
			p.Keys = append(p.Keys, key(e, table, p.Strategy, param.GetPartitionElem(), i+1))
		}
		p.Template = Template(e, table, p, level.Template)
		*next = p
		next = &p.Below
	}
	first.Classic = len(clause.Partitions) > 0
	return first
}

// key takes the number of an element, from 1.
func key(e *object.Env, table *catalog.Table, strategy catalog.Strategy, element *pg.PartitionElem, number int) catalog.PartitionKey {
	expr := element.Expr
	if expr == nil {
		checkKeyColumn(table, element.Name, element.Location)
		expr = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(element.Name)}, element.Location)
	}
	if element.Collation != nil {
		expr = &pg.Node{Node: &pg.Node_CollateClause{CollateClause: &pg.CollateClause{Arg: expr, Collname: element.Collation, Location: -1}}}
	}
	stored := pgerr.Must(bind.StoreExpr(e, table, expr, bind.PartitionKey, nil))
	bound, row, _, err := bind.TableExpr(e, table, stored)
	t := pgerr.Must(bound, err).Type()
	columns := dependency.ColumnsRead(stored, table.OID)
	switch {
	case t.Class == types.ClassPseudo:
		panic(pgerr.New(pgerr.InvalidTableDefinition, "partition key column %d has pseudo-type %s", number, t))
	case expr.GetAConst().GetSval() != nil:
		panic(pgerr.New(pgerr.InvalidTableDefinition, "partition key column %d has pseudo-type unknown", number))
	case slices.ContainsFunc(stored.Depends, func(d catalog.Dependency) bool { return d.On == table.OID && d.Column < 0 }):
		panic(errDefinition("partition key expressions cannot contain system column references"))
	case logical.Reads(bound).Empty():
		panic(errDefinition("cannot use constant expression as partition key"))
	case t.OID == table.OID:
		panic(pgerr.Unsupported("a table's whole row as its partition key").At(element.Location))
	case t.Collating.Rival != nil:
		panic(pgerr.New(pgerr.IndeterminateCollation, "could not determine which collation to use for partition expression").
			Hint("Use the COLLATE clause to set the collation explicitly."))
	}
	for _, id := range columns {
		checkKeyColumn(table, table.Column(id).Name, element.Location)
	}
	checkClass(e, strategy, element, t)
	if column, ok := bound.(*logical.Column); ok && element.Collation == nil {
		return catalog.PartitionKey{Column: table.Columns[slices.Index(row, column.ID)].ID}
	}
	return catalog.PartitionKey{Expr: stored, Type: new(t.Implicit())}
}

func checkKeyColumn(table *catalog.Table, name string, location int32) {
	switch column := table.ColumnNamed(name); {
	case column == nil && slices.Contains([]string{"gp_segment_id", "tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"}, name):
		panic(errDefinition(`cannot use system column "%s" in partition key`, name).At(location))
	case column == nil:
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" named in partition key does not exist`, name).At(location))
	case column.Generated:
		panic(errDefinition("cannot use generated column in partition key").Detail(`Column "%s" is a generated column.`, name).At(location))
	}
}

// checkClass refuses a type that has no order, and an operator class that gives it another.
func checkClass(e *object.Env, strategy catalog.Strategy, element *pg.PartitionElem, t types.T) {
	method := "btree"
	if strategy == catalog.ByHash {
		method = "hash"
	}
	if element.Opclass != nil {
		class, _, err := system.ChooseOperatorClass(e.Scope(), object.Qualify(element.Opclass).Name, method, t)
		if strings.HasSuffix(pgerr.Must(class, err), "_pattern_ops") {
			panic(pgerr.Unsupported(`operator class "%s" in a partition key`, class).At(element.Location))
		}
	}
	if t.Underlying().Incomparable {
		panic(system.ErrNoOperatorClass(t, method))
	}
}
