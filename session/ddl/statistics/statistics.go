// Package statistics runs CREATE and ALTER STATISTICS. Such an object is kept for dumps, and changes no plan.
//
// This package is part of the engine's inside and has no stable API.
package statistics

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

const maxKeys = 8

// Create runs CREATE STATISTICS.
func Create(e *object.Env, n *pg.CreateStatsStmt) {
	if len(n.Relations) != 1 || n.Relations[0].GetRangeVar() == nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "only a single relation is allowed in CREATE STATISTICS"))
	}
	o := e.Open(object.RelationRef(n.Relations[0].GetRangeVar()), storage.ShareUpdateExclusive, e.MustOwn)
	table, ok := o.(*catalog.Table)
	if !ok {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot define statistics for relation "%s"`, o.Head().Name).
			Detail("%s", object.NotSupportedFor(o.Kind())))
	}
	s := &catalog.Statistics{Table: table.OID}
	names := addKeys(e, s, table, n.Exprs)
	s.Kinds = kindsOf(s, parse.Strings(n.StatTypes))
	name := e.Scope().FullName(table)
	if n.Defnames != nil {
		name = object.Qualify(n.Defnames)
	} else {
		name.Name = object.ChooseName(e, &table.Header, strings.Join(names, "_"), "stat")
	}
	s.Header = object.NewHeader(e, name, false, -1)
	read := slices.Clone(s.Columns)
	for _, expr := range s.Exprs {
		read = append(read, dependency.ColumnsRead(expr, table.OID)...)
	}
	const wholeTable = 0
	for _, column := range append(read, wholeTable) {
		s.Depends = append(s.Depends, catalog.Dependency{On: table.OID, Column: column, Auto: true})
	}
	if !e.SkipIfExists(s, n.IfNotExists) {
		e.Create(s)
	}
}

// addKeys returns what each adds to the name of an object that has none.
func addKeys(e *object.Env, s *catalog.Statistics, table *catalog.Table, keys []*pg.Node) (names []string) {
	if len(keys) > maxKeys {
		panic(pgerr.New(pgerr.TooManyColumns, "cannot have more than %d columns in statistics", maxKeys))
	}
	for _, n := range keys {
		key := n.GetStatsElem()
		name := key.Name
		if fields := key.Expr.GetColumnRef().GetFields(); len(fields) == 1 {
			name = fields[0].GetString_().GetSval()
		}
		switch column := table.ColumnNamed(name); {
		case name == "":
			s.Exprs = append(s.Exprs, pgerr.Must(bind.StoreExpr(e, table, key.Expr, bind.StatisticsKey, nil)))
			name = "expr"
		case column == nil:
			panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name))
		case slices.Contains(s.Columns, column.ID):
			panic(pgerr.New(pgerr.DuplicateColumn, "duplicate column name in statistics definition"))
		default:
			s.Columns = append(s.Columns, column.ID)
		}
		names = append(names, name)
	}
	slices.Sort(s.Columns)
	return names
}

func kindsOf(s *catalog.Statistics, written []string) (kinds string) {
	switch isSingle := len(s.Columns)+len(s.Exprs) == 1; {
	case isSingle && s.Exprs == nil:
		panic(pgerr.New(pgerr.InvalidObjectDefinition, "extended statistics require at least 2 columns"))
	case isSingle && len(written) > 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "when building statistics on a single expression, statistics kinds may not be specified"))
	case isSingle:
		return "e"
	}
	for _, name := range written {
		if !slices.Contains(catalog.StatisticsKinds, name) {
			panic(pgerr.New(pgerr.SyntaxError, `unrecognized statistics kind "%s"`, name))
		}
	}
	for i, name := range catalog.StatisticsKinds {
		if len(written) == 0 || slices.Contains(written, name) {
			kinds += catalog.StatisticsLetters[i : i+1]
		}
	}
	if s.Exprs != nil {
		kinds += "e"
	}
	return kinds
}

// Alter runs ALTER STATISTICS ... SET STATISTICS.
func Alter(e *object.Env, n *pg.AlterStatsStmt) {
	ref := object.Ref{Type: pg.ObjectType_OBJECT_STATISTIC_EXT, Name: pg.MakeListNode(n.Defnames), MissingOK: n.MissingOk}
	s, ok := e.Edit(ref, storage.ShareUpdateExclusive).(*catalog.Statistics)
	if !ok {
		return
	}
	s.Target = object.StatisticsTarget[int](n.Stxstattarget.GetInteger())
	e.Put(s)
}
