package ddl

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/system"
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
)

// like adds another relation's columns to a table, and returns what else it copies, read back from the source's definitions.
func (e *Env) like(table *catalog.Table, n *pg.TableLikeClause) (columns []*columnDefinition, constraints []*pg.Constraint, indexes []*pg.IndexStmt) {
	o := e.open(relation(n.Relation), storage.AccessShare, func(o catalog.Object) {
		if o.Kind() == catalog.KindType {
			e.require(o, catalog.PrivUsage)
		} else {
			e.require(o, catalog.PrivSelect)
		}
	})
	if o.Kind() == catalog.KindIndex || o.Kind() == catalog.KindSequence {
		panic(pgerr.New(pgerr.WrongObjectType, `relation "%s" is invalid in LIKE clause`, o.Head().Name).
			Detail("%s", notFor(o.Kind())).At(n.Relation.Location))
	}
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
				if d.Type == catalog.Check {
					c.Conname = d.Name
				}
				constraints = append(constraints, c)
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

// sequenceClauses returns the options that make a sequence like s.
func sequenceClauses(s *catalog.Sequence) string {
	clauses := fmt.Sprintf("INCREMENT %d MINVALUE %d MAXVALUE %d START %d CACHE %d", s.Increment, s.Min, s.Max, s.Start, s.Cache)
	if s.Cycle {
		clauses += " CYCLE"
	}
	return clauses
}
