package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

const maxColumns = 1600

var onCommitActions = map[pg.OnCommitAction]catalog.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: catalog.DeleteRows, pg.OnCommitAction_ONCOMMIT_DROP: catalog.DropTable,
}

// newTable returns a table without columns.
func (e *Env) newTable(r *pg.RangeVar, onCommit pg.OnCommitAction, accessMethod string) *catalog.Table {
	table := &catalog.Table{Header: e.relationHeader(r), Unlogged: r.Relpersistence == "u", OnCommit: onCommitActions[onCommit]}
	table.Storage = table.OID
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && !e.Scope().IsTemporary(table) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables"))
	}
	if !slices.Contains([]string{"", "heap", "ao_row", "ao_column"}, accessMethod) {
		panic(pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, accessMethod))
	}
	return table
}

func (e *Env) createTable(n *pg.CreateStmt) {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		panic(pgerr.Unsupported("declarative partitioning"))
	case n.InhRelations != nil:
		panic(pgerr.Unsupported("table inheritance"))
	case n.OfTypename != nil:
		panic(pgerr.Unsupported("CREATE TABLE OF"))
	}
	table := e.newTable(n.Relation, n.Oncommit, n.AccessMethod)
	if e.exists(table, n.IfNotExists) {
		return
	}
	var definitions []*columnDefinition
	var constraints []*pg.Constraint
	var indexes []*pg.IndexStmt
	for _, element := range n.TableElts {
		switch element := element.Node.(type) {
		case *pg.Node_ColumnDef:
			d := e.declareColumn(table, element.ColumnDef)
			definitions, constraints = append(definitions, d), append(constraints, d.constraints...)
		case *pg.Node_Constraint:
			constraints = append(constraints, element.Constraint)
		case *pg.Node_TableLikeClause:
			columns, checks, copied := e.like(table, element.TableLikeClause)
			definitions, constraints, indexes = append(definitions, columns...), append(constraints, checks...), append(indexes, copied...)
		}
	}
	if e.bounds != nil {
		constraints = append(constraints, &pg.Constraint{Contype: pg.ConstrType_CONSTR_CHECK, Conname: catalog.PartitionBounds, RawExpr: e.bounds})
	}
	var primaryKey []string
	for _, c := range constraints {
		if c.Contype == pg.ConstrType_CONSTR_PRIMARY {
			if primaryKey != nil {
				panic(errSecondPrimaryKey(table).At(c.Location))
			}
			primaryKey = parse.Strings(c.Keys)
		}
	}
	e.setOptions(table, n.Options)
	e.choosePolicy(table, primaryKey)
	e.create(table)
	e.completeColumns(catalog.Clone(table), definitions)
	e.addConstraints(table.OID, constraints, false)
	for _, index := range indexes {
		e.addIndex(e.catalog().Table(table.OID), index)
	}
}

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

func (e *Env) columnType(def *pg.ColumnDef) types.T {
	t := must(bind.Type(e, def.TypeName))
	if def.CollClause != nil {
		check(bind.CheckCollation(def.CollClause.Collname, def.CollClause.Location))
	}
	e.checkStorable(def.Colname, t)
	return t
}

func (e *Env) checkStorable(column string, t types.T) {
	if t.Class == types.ClassPseudo || t.IsArray() && t.Elem.Class == types.ClassPseudo {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column, t))
	}
	if t.IsArray() {
		t = t.Element()
	}
	if _, ok := e.Scope().Object(t.OID).(*catalog.Type); t.Class == types.ClassComposite && !ok {
		panic(pgerr.Unsupported("a column of a relation's row type").Hint("Use CREATE TYPE ... AS."))
	}
}

// appendColumn adds a column to a list whose greatest id so far is last.
func appendColumn(columns []catalog.Column, last catalog.ColumnID, name string, t types.T) []catalog.Column {
	switch {
	case slices.ContainsFunc(columns, func(c catalog.Column) bool { return c.Name == name }):
		panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name))
	case len(columns) == maxColumns:
		panic(pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns))
	}
	return append(columns, catalog.Column{ID: last + 1, Name: name, Type: t})
}

func addColumn(table *catalog.Table, name string, t types.T) *catalog.Column {
	checkNotSystem(name)
	table.Columns = appendColumn(table.Columns, table.LastColumn, name, t)
	table.LastColumn++
	return table.Column(table.LastColumn)
}

func checkNotSystem(column string) {
	if slices.Contains([]string{"gp_segment_id", "tableoid"}, column) {
		panic(pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, column))
	}
}

// declareColumn adds a column's name, type and nullability to a table.
func (e *Env) declareColumn(table *catalog.Table, def *pg.ColumnDef) *columnDefinition {
	d := &columnDefinition{}
	t, isSerial := serialTypes[qualified(def.TypeName.Names).String()]
	if d.serial = isSerial; !isSerial {
		t = e.columnType(def)
	} else if def.TypeName.ArrayBounds != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "array of serial is not implemented").At(def.TypeName.Location))
	}
	column := addColumn(table, def.Colname, t)
	d.id, column.NotNull = column.ID, isSerial
	nullable := false
	for _, n := range def.Constraints {
		c := n.GetConstraint()
		switch c.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_GENERATED, pg.ConstrType_CONSTR_IDENTITY:
			if d.value != nil || isSerial {
				panic(pgerr.New(pgerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, def.Colname, table.Name).At(c.Location))
			}
			d.value, column.Generated = c, c.Contype == pg.ConstrType_CONSTR_GENERATED
			column.NotNull = column.NotNull || c.Contype == pg.ConstrType_CONSTR_IDENTITY
		default:
			d.constraints = columnConstraint(d.constraints, c, def.Colname)
		}
		if nullable && column.NotNull {
			panic(pgerr.New(pgerr.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, def.Colname, table.Name).At(c.Location))
		}
	}
	return d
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
func (e *Env) completeColumns(table *catalog.Table, definitions []*columnDefinition) {
	for _, d := range definitions {
		e.completeColumn(table, d)
	}
	e.put(table)
}

func (e *Env) completeColumn(table *catalog.Table, d *columnDefinition) {
	switch column := table.Column(d.id); {
	case d.serial:
		sequence := e.columnSequence(table, column, nil)
		name := pg.MakeAConstStrNode(system.FullName(e.Scope(), sequence), -1)
		e.setDefault(table, column, pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode("nextval")}, []*pg.Node{name}, -1))
	case d.value == nil:
	case d.value.Contype == pg.ConstrType_CONSTR_IDENTITY:
		e.addIdentity(table, column, d.value)
	default:
		e.setDefault(table, column, d.value.RawExpr)
	}
}

func (e *Env) setDefault(table *catalog.Table, column *catalog.Column, value *pg.Node) {
	purpose := bind.Default
	if column.Generated {
		purpose = bind.Generated
	} else if value == nil || value.GetAConst().GetIsnull() && column.Type.Class != types.ClassDomain {
		column.Default = nil
		return
	}
	column.Default = must(bind.StoreExpr(e, table, value, purpose, column))
}

func (e *Env) addIdentity(table *catalog.Table, column *catalog.Column, c *pg.Constraint) {
	if !isSequenceType(column.Type) {
		panic(pgerr.New(pgerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint"))
	}
	column.Identity, column.Sequence = catalog.Identity(c.GeneratedWhen[0]), e.columnSequence(table, column, c.Options).OID
}

// The bits of TableLikeClause.Options.
const (
	likeComments    = 1 << 0
	likeConstraints = 1 << 2
	likeDefaults    = 1 << 3
	likeGenerated   = 1 << 4
	likeIdentity    = 1 << 5
	likeIndexes     = 1 << 6
)

// like adds another relation's columns to a table, and returns what else it copies, read back from the source's definitions.
func (e *Env) like(table *catalog.Table, n *pg.TableLikeClause) (columns []*columnDefinition, constraints []*pg.Constraint, indexes []*pg.IndexStmt) {
	o := e.open(relation(n.Relation), storage.AccessShare, func(o catalog.Object) { e.require(o, catalog.PrivSelect) })
	source, _ := o.(*catalog.Table)
	reparse := func(sql string) *pg.Node { return must(parse.One(sql)).Node }
	for _, c := range catalog.ColumnsOf(o) {
		column := addColumn(table, c.Name, c.Type)
		column.NotNull, column.Generated = c.NotNull, c.Generated && n.Options&likeGenerated != 0
		if n.Options&likeComments != 0 {
			column.Comment = c.Comment
		}
		d := &columnDefinition{id: column.ID}
		if c.Identity != 0 && n.Options&likeIdentity != 0 {
			sequence := catalog.Get[*catalog.Sequence](e.catalog(), c.Sequence)
			d.value = &pg.Constraint{Contype: pg.ConstrType_CONSTR_IDENTITY, GeneratedWhen: string(rune(c.Identity))}
			d.value.Options = reparse("CREATE SEQUENCE s " + sequenceClauses(sequence)).GetCreateSeqStmt().Options
		} else if c.Default != nil && (column.Generated || !c.Generated && n.Options&likeDefaults != 0) {
			value := reparse("SELECT " + must(system.ColumnDefault(e, source, &c, false))).GetSelectStmt().TargetList[0].GetResTarget().Val
			d.value = &pg.Constraint{Contype: pg.ConstrType_CONSTR_DEFAULT, RawExpr: value}
		}
		columns = append(columns, d)
	}
	for _, dependent := range catalog.Dependents[catalog.Object](e.catalog(), o.Head().OID) {
		switch d := dependent.(type) {
		case *catalog.Constraint:
			if d.Type == catalog.Check && n.Options&likeConstraints != 0 || (d.Type == catalog.PrimaryKey || d.Type == catalog.Unique) && n.Options&likeIndexes != 0 {
				c := reparse("CREATE TABLE t (" + must(system.ConstraintDefinition(e, d, false)) + ")").GetCreateStmt().TableElts[0].GetConstraint()
				if constraints = append(constraints, c); d.Type == catalog.Check {
					c.Conname = d.Name
				}
			}
		case *catalog.Index:
			if n.Options&likeIndexes != 0 && e.keyOf(d) == nil {
				indexes = append(indexes, reparse(must(system.IndexDefinition(e, d, false))).GetIndexStmt())
				indexes[len(indexes)-1].Idxname = ""
			}
		}
	}
	return columns, constraints, indexes
}
