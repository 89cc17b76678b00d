package system

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
)

// The OIDs of the catalogs that pg_depend and pg_description refer to.
const (
	defaultACLCatalog    catalog.OID = 826
	typeCatalog          catalog.OID = 1247
	functionCatalog      catalog.OID = 1255
	classCatalog         catalog.OID = 1259
	roleCatalog          catalog.OID = 1260
	databaseCatalog      catalog.OID = 1262
	serverCatalog        catalog.OID = 1417
	defaultCatalog       catalog.OID = 2604
	constraintCatalog    catalog.OID = 2606
	schemaCatalog        catalog.OID = 2615
	ruleCatalog          catalog.OID = 2618
	triggerCatalog       catalog.OID = 2620
	languageCatalog      catalog.OID = 2612
	operatorClassCatalog catalog.OID = 2616
	operatorCatalog      catalog.OID = 2617
	extensionCatalog     catalog.OID = 3079
	statisticsCatalog    catalog.OID = 3381
	collationCatalog     catalog.OID = 3456
	policyCatalog        catalog.OID = 3256
	subscriptionCatalog  catalog.OID = 6100
)

// catalogOf returns the system catalog that has an object's row.
func catalogOf(o catalog.Object) catalog.OID {
	return map[catalog.Namespace]catalog.OID{
		catalog.Databases: databaseCatalog, catalog.Roles: roleCatalog, catalog.Schemas: schemaCatalog, catalog.Relations: classCatalog,
		catalog.Types: typeCatalog, catalog.Constraints: constraintCatalog, catalog.Functions: functionCatalog,
		catalog.Triggers: triggerCatalog, catalog.Policies: policyCatalog, catalog.Servers: serverCatalog, catalog.Subscriptions: subscriptionCatalog,
		catalog.Collations: collationCatalog, catalog.Extensions: extensionCatalog, catalog.StatisticsObjects: statisticsCatalog,
	}[catalog.NameOf(o).Namespace]
}

func init() {
	definitionRows["pg_depend"] = (*lister).dependencies
}

// address is a row, or one column of a relation's row, in a system catalog.
type address struct {
	class, oid catalog.OID
	column     catalog.ColumnID
}

func (l *lister) depend(from, to address, kind rune) {
	l.add(row{
		"classid": from.class, "objid": from.oid, "objsubid": from.column,
		"refclassid": to.class, "refobjid": to.oid, "refobjsubid": to.column, "deptype": kind,
	})
}

func (l *lister) dependOnExpr(from address, e *catalog.Expr) {
	if e == nil {
		return
	}
	for _, d := range e.Depends {
		o := l.scope.Object(d.On)
		wholeAndPart := d.Column == 0 && slices.ContainsFunc(e.Depends, func(other catalog.Dependency) bool { return other.On == d.On && other.Column != 0 })
		if o != nil && !wholeAndPart {
			l.depend(from, address{catalogOf(o), d.On, d.Column}, 'n')
		}
	}
}

func (l *lister) dependOnType(from address, t types.T) {
	if t.Def == nil {
		return
	}
	if catalog.UserType(t) != 0 || t.Extension != "" {
		l.depend(from, address{class: typeCatalog, oid: t.OID}, 'n')
	}
	if catalog.IsUserCollation(t.CollationOID()) {
		l.depend(from, address{class: collationCatalog, oid: t.CollationOID()}, 'n')
	}
}

func (l *lister) dependencies() {
	for _, o := range objects[catalog.Object](l) {
		h := o.Head()
		if h.Database == 0 || h.Schema == 0 {
			continue
		}
		self := address{class: catalogOf(o), oid: h.OID}
		l.dependenciesOf(o, self)
		l.partitionDependencies(o, self)
		if t, ok := catalog.TypeOf(o); ok {
			asType, asClass := address{class: typeCatalog, oid: h.OID}, address{class: classCatalog, oid: h.OID}
			l.depend(address{class: typeCatalog, oid: t.Array.OID}, asType, 'i')
			if self == asClass {
				l.depend(asType, asClass, 'i')
			} else if t.Class == types.ClassComposite {
				l.depend(asClass, asType, 'i')
			}
		}
		for _, c := range catalog.ColumnsOf(o) {
			l.dependOnType(address{classCatalog, h.OID, c.ID}, c.Type)
		}
		if query := catalog.QueryOf(o); query != nil {
			l.depend(address{class: ruleCatalog, oid: h.OID}, self, 'i')
			l.dependOnExpr(address{class: ruleCatalog, oid: h.OID}, query)
		}
	}
	l.wrapperDependencies()
	l.memberships()
	l.eachDefault(func(oid catalog.OID, table *catalog.Table, c *catalog.Column) {
		self := address{class: defaultCatalog, oid: oid}
		l.depend(self, address{classCatalog, table.OID, c.ID}, pick(c.Generated, 'i', 'a'))
		if c.Generated {
			l.dependOnExpr(self, c.Default)
		} else {
			l.dependOnExpr(self, without(c.Default, table.OID))
		}
	})
	l.eachDefaultACL(func(oid, _ catalog.OID, d catalog.DefaultPrivileges) {
		if d.Schema != 0 {
			l.depend(address{class: defaultACLCatalog, oid: oid}, address{class: schemaCatalog, oid: d.Schema}, 'a')
		}
	})
}

// without returns the dependencies of an expression on all objects but one.
func without(e *catalog.Expr, oid catalog.OID) *catalog.Expr {
	if e == nil {
		return nil
	}
	return &catalog.Expr{Depends: slices.DeleteFunc(slices.Clone(e.Depends), func(d catalog.Dependency) bool { return d.On == oid })}
}

// dependenciesOf lists what depends on the kind of an object.
func (l *lister) dependenciesOf(o catalog.Object, self address) {
	// With no columns, the dependency is on the whole table.
	onColumns := func(table catalog.OID, columns []catalog.ColumnID, kind rune) {
		columns = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(columns))), func(c catalog.ColumnID) bool { return c == 0 })
		for _, c := range pick(len(columns) > 0, columns, []catalog.ColumnID{0}) {
			l.depend(self, address{classCatalog, table, c}, kind)
		}
	}
	switch o := o.(type) {
	case *catalog.Table:
		if o.OfType != 0 {
			l.depend(self, address{class: typeCatalog, oid: o.OfType}, 'n')
		}
	case *catalog.Index:
		keys := catalog.Dependents[*catalog.Constraint](l.scope.Catalog, o.OID)
		if at := slices.IndexFunc(keys, func(c *catalog.Constraint) bool { return c.Type != catalog.ForeignKey }); at >= 0 {
			l.depend(self, address{class: constraintCatalog, oid: keys[at].OID}, 'i')
			return
		}
		onColumns(o.Table, indexColumns(o), 'a')
		l.dependOnExpr(self, without(&catalog.Expr{Depends: o.Depends}, o.Table))
		for _, e := range catalog.Exprs(o) {
			for _, d := range e.Depends {
				if d.On == o.Table && d.Column != 0 {
					l.depend(self, address{classCatalog, o.Table, d.Column}, 'a')
				}
			}
			l.dependOnExpr(self, without(e, o.Table))
		}
		return
	case *catalog.Policy:
		onColumns(o.Table, nil, 'a')
		l.dependOnExpr(self, o.Using)
		l.dependOnExpr(self, o.Check)
		return
	case *catalog.Trigger:
		l.triggerDependencies(o, self)
		return
	case *catalog.Constraint:
		switch o.Type {
		case catalog.TriggerConstraint:
			l.depend(self, address{class: triggerCatalog, oid: o.Depends[0].On}, 'i')
		case catalog.Check:
			onColumns(o.Table, o.Columns, 'a')
			l.dependOnExpr(self, pick(len(o.Columns) > 0, o.Check, without(o.Check, o.Table)))
		case catalog.ForeignKey:
			onColumns(o.Table, o.Columns, 'a')
			onColumns(o.RefTable, o.RefColumns, 'n')
			l.depend(self, address{class: classCatalog, oid: o.Index}, 'n')
		default:
			onColumns(o.Table, indexColumns(catalog.Get[*catalog.Index](l.scope.Catalog, o.Index)), 'a')
		}
		return
	case *catalog.Statistics:
		onColumns(o.Table, o.Columns, 'a')
		for _, e := range o.Exprs {
			l.dependOnExpr(self, without(e, o.Table))
		}
	case *catalog.Sequence:
		for _, d := range o.Depends {
			onColumns(d.On, []catalog.ColumnID{d.Column}, pick(l.scope.Catalog.Table(d.On).Column(d.Column).Sequence == o.OID, 'i', 'a'))
		}
	case *catalog.Type:
		l.dependOnType(self, o.Base)
		l.dependOnExpr(self, without(o.Default, o.OID))
		for _, c := range o.Checks {
			constraint := address{class: constraintCatalog, oid: c.OID}
			l.depend(constraint, self, 'a')
			l.dependOnExpr(constraint, without(c.Check, o.OID))
		}
	case *catalog.Function:
		used := []types.T{o.Returns}
		if o.Aggregate != nil && !o.Aggregate.State.Is(o.Returns) {
			used = append(used, o.Aggregate.State)
		}
		l.dependOnExpr(self, &catalog.Expr{Depends: o.Depends})
		for _, p := range o.Declared() {
			if !slices.ContainsFunc(used, p.Type.Is) {
				used = append(used, p.Type)
			}
		}
		for _, t := range used {
			l.dependOnType(self, t)
		}
		for _, e := range catalog.Exprs(o) {
			l.dependOnExpr(self, without(e, o.OID))
		}
	}
	l.depend(self, address{class: schemaCatalog, oid: o.Head().Schema}, 'n')
}
