package tables

import (
	"cmp"
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// The bits of TableLikeClause.Options.
const (
	likeComments    = 1 << 0
	likeConstraints = 1 << 2
	likeDefaults    = 1 << 3
	likeGenerated   = 1 << 4
	likeIdentity    = 1 << 5
	likeIndexes     = 1 << 6
	likeStorage     = 1 << 8
)

// like adds another relation's columns to a table. What else it copies is read back from the source's definitions.
func like(e *object.Env, table *catalog.Table, n *pg.TableLikeClause, into *tableElements) {
	o := e.Open(object.RelationRef(n.Relation), storage.AccessShare, func(o catalog.Object) {
		if o.Kind() == catalog.KindType {
			e.Require(o, catalog.PrivUsage)
		} else {
			e.Require(o, catalog.PrivSelect)
		}
	})
	if o.Kind() == catalog.KindIndex || o.Kind() == catalog.KindSequence {
		panic(pgerr.New(pgerr.WrongObjectType, `relation "%s" is invalid in LIKE clause`, o.Head().Name).
			Detail("%s", object.NotSupportedFor(o.Kind())).At(n.Relation.Location))
	}
	if model, ok := o.(*catalog.Table); ok && model.TableKind != catalog.ForeignTable && into.model == nil {
		into.model = model
		if n.Options&likeStorage != 0 {
			likeStorageOptions(table, model)
		}
	}
	for _, c := range catalog.ColumnsOf(o) {
		into.columns = append(into.columns, likeColumn(e, table, o, &c, n.Options))
	}
	for _, c := range e.ConstraintsOn(o.Head().OID) {
		isKey := c.OwnsIndex()
		if isKey && n.Options&likeIndexes != 0 || c.Type == catalog.Check && n.Options&likeConstraints != 0 {
			definition := pgerr.Must(system.ConstraintDefinition(e, c, false))
			copied := reparse("CREATE TABLE t (" + definition + ")").GetCreateStmt().TableElts[0].GetConstraint()
			if !isKey {
				copied.Conname = c.Name
			}
			into.constraints = append(into.constraints, copied)
		}
	}
	for _, index := range catalog.Dependents[*catalog.Index](e.Catalog(), o.Head().OID) {
		if n.Options&likeIndexes != 0 && index.Table == o.Head().OID && e.KeyOf(index) == nil {
			copied := reparse(pgerr.Must(system.IndexDefinition(e, index, false))).GetIndexStmt()
			copied.Idxname = ""
			into.indexes = append(into.indexes, copied)
		}
	}
}

// likeStorageOptions copies Greenplum's options, as its INCLUDING STORAGE does.
func likeStorageOptions(table, model *catalog.Table) {
	table.AccessMethod = cmp.Or(table.AccessMethod, model.AccessMethod)
	for _, name := range catalog.StorageOptions {
		if value := model.Option(name); value != "" {
			table.Options = append(table.Options, name+"="+value)
		}
	}
}

func likeColumn(e *object.Env, table *catalog.Table, source catalog.Object, c *catalog.Column, including uint32) *columnDefinition {
	column := addColumn(table, c.Name, c.Type)
	column.NotNull, column.Generated = c.NotNull, c.Generated && including&likeGenerated != 0
	if including&likeComments != 0 {
		column.Comment = c.Comment
	}
	if column.Encoding = e.Clauses.Encodings.Of(c.Name); column.Encoding == nil && including&likeStorage != 0 {
		column.Encoding = c.Encoding
	}
	d := &columnDefinition{id: column.ID}
	switch {
	case c.Identity != 0 && including&likeIdentity != 0:
		clauses := sequenceClauses(catalog.Get[*catalog.Sequence](e.Catalog(), c.Sequence))
		d.value = &pg.Constraint{
			Contype: pg.ConstrType_CONSTR_IDENTITY, GeneratedWhen: string(rune(c.Identity)),
			Options: reparse("CREATE SEQUENCE s " + clauses).GetCreateSeqStmt().Options,
		}
	case c.Default != nil && (column.Generated || !c.Generated && including&likeDefaults != 0):
		text := pgerr.Must(system.ColumnDefault(e, source.(*catalog.Table), c, false))
		value := syntax.OnlyTarget(reparse("SELECT " + text).GetSelectStmt())
		d.value = &pg.Constraint{Contype: pg.ConstrType_CONSTR_DEFAULT, RawExpr: value}
	}
	return d
}

func reparse(sql string) *pg.Node { return pgerr.Must(parse.One(sql)).Node }

// sequenceClauses returns the options that make a sequence like s.
func sequenceClauses(s *catalog.Sequence) string {
	clauses := fmt.Sprintf("INCREMENT %d MINVALUE %d MAXVALUE %d START %d CACHE %d", s.Increment, s.Min, s.Max, s.Start, s.Cache)
	if s.Cycle {
		clauses += " CYCLE"
	}
	return clauses
}
