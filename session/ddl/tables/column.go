package tables

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/session/ddl/constraints"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/sequences"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// columnDefinition is what is left to do for a column once its table exists.
type columnDefinition struct {
	id catalog.ColumnID
	// value is the column's DEFAULT, GENERATED or IDENTITY clause.
	value       *pg.Constraint
	serial      bool
	constraints []*pg.Constraint
}

var serialTypes = map[string]types.T{
	"smallserial": types.Int2, "serial2": types.Int2, "serial": types.Int4, "serial4": types.Int4, "bigserial": types.Int8, "serial8": types.Int8,
}

func addColumn(table *catalog.Table, name string, t types.T) *catalog.Column {
	CheckNotSystem(name)
	table.Columns = object.AppendColumn(table.Columns, table.LastColumn, name, t)
	table.LastColumn++
	return table.Column(table.LastColumn)
}

// CheckNotSystem refuses the name of a system column.
func CheckNotSystem(column string) {
	if catalog.IsSystemColumn(column) {
		panic(pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, column))
	}
}

// declareColumn adds a column's name, type and nullability to a table.
func declareColumn(e *object.Env, table *catalog.Table, def *pg.ColumnDef) *columnDefinition {
	t, isSerial := serialTypes[object.Qualify(def.TypeName.Names).String()]
	d := &columnDefinition{serial: isSerial}
	if !isSerial {
		t = object.ColumnType(e, def)
	} else if def.TypeName.ArrayBounds != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "array of serial is not implemented").At(def.TypeName.Location))
	}
	column := addColumn(table, def.Colname, t)
	d.id = column.ID
	column.Encoding = e.Clauses.Encodings.Of(def.Colname)
	setStorage(column, def.StorageName)
	setCompression(column, def.Compression)
	column.NotNull = isSerial
	d.readConstraints(table, column, def)
	return d
}

// readConstraints applies a column's nullability, and notes the rest of its definition.
func (d *columnDefinition) readConstraints(table *catalog.Table, column *catalog.Column, def *pg.ColumnDef) {
	nullable := false
	for _, n := range def.Constraints {
		c := n.GetConstraint()
		switch c.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_GENERATED, pg.ConstrType_CONSTR_IDENTITY:
			if d.value != nil || d.serial {
				panic(pgerr.New(pgerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, def.Colname, table.Name).
					At(c.Location))
			}
			d.value = c
			column.Generated = c.Contype == pg.ConstrType_CONSTR_GENERATED
			column.NotNull = column.NotNull || c.Contype == pg.ConstrType_CONSTR_IDENTITY
		default:
			d.constraints = columnConstraint(d.constraints, c, def.Colname)
		}
		if nullable && column.NotNull {
			panic(pgerr.New(pgerr.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, def.Colname, table.Name).
				At(c.Location))
		}
	}
}

// columnConstraint adds a column's constraint to a list as a table's, or applies an attribute to the last one.
func columnConstraint(list []*pg.Constraint, c *pg.Constraint, column string) []*pg.Constraint {
	name := []*pg.Node{pg.MakeStrNode(column)}
	switch c.Contype {
	case pg.ConstrType_CONSTR_CHECK:
		return append(list, c)
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_FOREIGN:
		c = proto.CloneOf(c)
		c.Keys, c.FkAttrs = name, name
		return append(list, c)
	}
	if len(list) == 0 || list[len(list)-1].Contype == pg.ConstrType_CONSTR_CHECK {
		panic(pgerr.New(pgerr.SyntaxError, "misplaced DEFERRABLE or INITIALLY clause").At(c.Location))
	}
	last := list[len(list)-1]
	last.Initdeferred = last.Initdeferred || c.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRED
	last.Deferrable = last.Deferrable || last.Initdeferred || c.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRABLE
	return list
}

// completeColumns gives new columns their defaults and sequences, and puts the table.
func completeColumns(e *object.Env, table *catalog.Table, definitions []*columnDefinition) {
	for _, d := range definitions {
		completeColumn(e, table, d)
	}
	e.Put(table)
}

func completeColumn(e *object.Env, table *catalog.Table, d *columnDefinition) {
	switch column := table.Column(d.id); {
	case d.serial:
		sequence := sequences.ForColumn(e, table, column, nil)
		name := pg.MakeAConstStrNode(system.FullName(e.Scope(), sequence), -1)
		object.SetDefault(e, table, column, pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode("nextval")}, []*pg.Node{name}, -1))
	case d.value == nil:
	case d.value.Contype == pg.ConstrType_CONSTR_IDENTITY:
		addIdentity(e, table, column, d.value)
	default:
		object.SetDefault(e, table, column, d.value.RawExpr)
	}
}

func addIdentity(e *object.Env, table *catalog.Table, column *catalog.Column, c *pg.Constraint) {
	if !sequences.SupportsType(column.Type) {
		panic(pgerr.New(pgerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint"))
	}
	column.Identity = catalog.Identity(c.GeneratedWhen[0])
	column.Sequence = sequences.ForColumn(e, table, column, c.Options).OID
}

func alterAddColumn(e *object.Env, table *catalog.Table, def *pg.ColumnDef, ifNotExists bool) {
	if table.Partition != nil {
		panic(pgerr.New(pgerr.WrongObjectType, "cannot add column to a partition"))
	}
	if table.ColumnNamed(def.Colname) != nil {
		err := pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, def.Colname, table.Name)
		if !ifNotExists {
			panic(err)
		}
		e.Notice(err.Code, "%s, skipping", err.Message)
		return
	}
	e.RefuseOnly(table, "column must be added to child tables too")
	d := declareColumn(e, table, def)
	completeColumn(e, table, d)
	column := table.Column(d.id)
	notNull := column.NotNull
	column.NotNull = false // until all rows have their values
	tree := e.EditTree(table)
	for _, partition := range tree[1:] {
		inheritColumn(partition, table, column.Name)
	}
	// One value serves all the rows that are older than the column, unless each needs its own.
	value := pgerr.Must(bind.ColumnDefault(e, table, column))
	if column.Generated || column.Type.Class == types.ClassDomain || logical.IsVolatile(value) {
		rewrite(e, tree, nil)
	} else {
		missing := pgerr.Must(eval.Value(e.EvalContext(), value)).Clone()
		for _, each := range tree {
			if !missing.Null && each.HasStorage() {
				each.ColumnNamed(column.Name).Missing = &missing
			}
			e.Put(each)
		}
	}
	if notNull {
		inherit.RequireValues(e, table, []catalog.ColumnID{d.id})
	}
	CheckNoTombstones(e, table, d.id)
	if notNull {
		object.Validate(e, table.OID, 0)
	}
	constraints.Add(e, table.OID, d.constraints, true)
}

// inheritColumn adds a table's new column to one of its partitions.
func inheritColumn(partition, table *catalog.Table, name string) {
	model := catalog.Clone(table).ColumnNamed(name)
	column := addColumn(partition, name, model.Type)
	if partition.TableKind != catalog.ForeignTable {
		model.ID = column.ID
		*column = *model
		column.Default.Transplant(table, partition)
	}
}
