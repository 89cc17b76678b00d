package subscriptions

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// refresh makes a subscription's tables those of its publications. Those that are new to it get the given need.
func refresh(e *object.Env, s *catalog.Subscription, need catalog.CopyNeed) {
	c := pgerr.Must(pgerr.Must(publisher.Of(e.Catalog(), s)).Connect(e.Ctx))
	defer c.Close()
	for _, name := range pgerr.Must(c.MissingPublications(e.Ctx, s.Publications)) {
		e.Notify("WARNING", pgerr.New(pgerr.UndefinedObject, `publication "%s" does not exist on the publisher`, name))
	}
	d := pgerr.Must(c.Describe(e.Ctx, s.Publications))
	if s.CreateTables {
		m := mirror{e: e, sub: s, source: d, need: need, isAsked: true}
		m.run()
		return
	}
	before := &catalog.Subscription{Tables: s.Tables}
	s.Tables = nil
	for _, t := range d.Published() {
		local := findTable(e, &t.SourceTable)
		if local == nil {
			panic(pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, t.FullName()).
				Hint("Create it, or have the subscription do so with create_tables = true."))
		}
		entry := *cmp.Or(before.Feeds(local.OID), &catalog.SubscribedTable{Table: local.OID, Copy: need})
		entry.Source = t.SourceTable
		s.Tables = append(s.Tables, entry)
	}
}

// findTable returns the local table that has a source table's name, or nil.
func findTable(e *object.Env, t *catalog.SourceTable) *catalog.Table {
	o, _ := e.Find(object.RelationRef(&pg.RangeVar{Schemaname: t.Schema, Relname: t.Name, Location: -1}))
	if o == nil {
		return nil
	}
	return object.AsTable(o)
}
