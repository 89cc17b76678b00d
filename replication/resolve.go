package replication

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/session/ddl/subscriptions"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// entryOf returns the subscribed table that a relation's changes go to, or nil if they are passed over.
func (b *batch) entryOf(r *publisher.Relation) (*catalog.SubscribedTable, error) {
	entry, isKnown := b.entries[r]
	if !isKnown {
		var err error
		if entry, err = b.findEntry(r); err != nil {
			return nil, err
		}
		lazymap.Set(&b.entries, r, entry)
	}
	isWanted := entry != nil && isFollowed(*entry) || entry == nil && !b.sub.CreateTables
	if isWanted {
		return entry, nil
	}
	// It has left the publications again, unless it came after they were described.
	if b.schemaErr != nil || !b.isBeforeDescription() {
		return nil, cmp.Or(b.schemaErr, errStartOver)
	}
	return nil, nil
}

// findEntry goes by names as PostgreSQL does, unless the subscription follows its source's DDL.
func (b *batch) findEntry(r *publisher.Relation) (*catalog.SubscribedTable, error) {
	if b.sub.CreateTables {
		at := slices.IndexFunc(b.sub.Tables, func(t catalog.SubscribedTable) bool { return t.Source.OID == r.RelationID })
		if at < 0 {
			return nil, nil
		}
		return &b.sub.Tables[at], nil
	}
	c := b.frame.Txn().Catalog()
	if schema := c.Schema(b.sub.Database, r.Namespace); schema != nil {
		if table := c.Relation(schema.OID, r.RelationName); table != nil {
			return b.sub.Feeds(table.Head().OID), nil
		}
	}
	return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `logical replication target relation "%s.%s" does not exist`, r.Namespace, r.RelationName).
		Hint("Create it, and then run ALTER SUBSCRIPTION %s REFRESH PUBLICATION.", parse.Quote(b.sub.Name))
}

func (b *batch) isBeforeDescription() bool {
	return b.described != nil && b.current < b.described.After
}

// checkShape fails unless a table that follows its source's DDL has been fitted to take a relation's rows.
func (b *batch) checkShape(r *publisher.Relation, entry *catalog.SubscribedTable) error {
	source := &entry.Source
	isSame := r.Namespace == source.Schema && r.RelationName == source.Name && len(r.Columns) == len(publisher.SentColumns(source))
	hasAll := true
	var identity []string
	for _, sent := range r.Columns {
		known := source.Column(sent.Name)
		hasAll = hasAll && known != nil && known.Generated == ""
		isSame = isSame && hasAll && known.Type == sent.DataType && known.Mod == sent.TypeModifier
		if publisher.IsIdentity(sent) {
			identity = append(identity, sent.Name)
		}
	}
	usesPrimaryKey := r.ReplicaIdentity == 'd' && identity != nil
	if usesPrimaryKey {
		isSame = isSame && slices.Equal(slices.Sorted(slices.Values(identity)), slices.Sorted(slices.Values(source.Key)))
	}
	switch {
	case isSame:
		return nil
	case b.schemaErr != nil:
		return b.schemaErr
	case !b.isBeforeDescription():
		return errStartOver
	case hasAll: // it is from before some columns were added or widened
		return nil
	}
	return b.recopyOrFail(entry, "has had columns that are gone", "Add them here")
}

// recopyOrFail is for a table that the stream cannot bring up to date. It has the table copied
// again if the subscription may do that by itself, and otherwise tells the user how to.
func (b *batch) recopyOrFail(entry *catalog.SubscribedTable, problem, remedy string) error {
	if b.sub.CreateTables && b.schemaErr == nil && !entry.Left {
		b.stale = append(b.stale, entry.Table)
		return errStartOver
	}
	failure := pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table "%s" at the publisher %s`, entry.Source.FullName(), problem).
		Hint("%s, and then run %s.", remedy, subscriptions.ResyncStatement(b.sub))
	return cmp.Or[error](b.schemaErr, failure)
}

func (b *batch) newTarget(r *publisher.Relation, entry *catalog.SubscribedTable) (*target, error) {
	table, err := lockTable(b.frame, entry.Table, storage.RowExclusive)
	if err != nil {
		return nil, cmp.Or(b.schemaErr, err)
	}
	if b.sub.CreateTables {
		if err := b.checkShape(r, entry); err != nil {
			return nil, err
		}
	}
	t := &target{table: table, entry: entry, relation: r, changes: newChanges(r)}
	var names []string
	for _, c := range r.Columns {
		names = append(names, c.Name)
	}
	if t.positions, err = positionsOf(table, names); err != nil {
		if b.sub.CreateTables && !entry.Left { // a column has been dropped here
			return nil, cmp.Or(b.schemaErr, errStartOver)
		}
		return nil, err
	}
	t.hasTriggers = firesOn(b.frame.Txn().Catalog(), table, catalog.OnInsert|catalog.OnUpdate|catalog.OnDelete)
	t.frame, err = b.asWriterOf(b.frame, table)
	return t, err
}

// lockTable returns a table as it is once it is locked.
func lockTable(f *frame.Frame, oid catalog.OID, mode storage.LockMode) (*catalog.Table, error) {
	if err := f.Txn().LockTable(f.Context(), oid, mode, storage.Wait); err != nil {
		return nil, err
	}
	if table := f.Txn().Catalog().Table(oid); table != nil {
		return table, nil
	}
	return nil, errStartOver
}

// positionsOf returns the place in a table of each column that its source sends.
func positionsOf(table *catalog.Table, names []string) (positions []int, _ error) {
	for _, name := range names {
		column := table.ColumnNamed(name)
		if column == nil || column.Generated {
			return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState,
				`logical replication target relation "%s" is missing replicated column: "%s"`, table.Name, name).
				Hint("Add it here as a column that is not generated, and the subscription goes on by itself.")
		}
		positions = append(positions, table.Position(column.ID))
	}
	return positions, nil
}

// firesOn reports whether a table or a partition of it has a trigger that fires for a subscription on some events.
func firesOn(c *catalog.Catalog, table *catalog.Table, events catalog.Event) bool {
	return slices.ContainsFunc(withPartitions(c, table), func(each *catalog.Table) bool {
		return slices.ContainsFunc(catalog.TriggersOf(c, each.OID), func(t *catalog.Trigger) bool { return t.Events&events != 0 && t.Fires(true) })
	})
}

func withPartitions(c *catalog.Catalog, table *catalog.Table) []*catalog.Table {
	return append([]*catalog.Table{table}, catalog.Descendants(c, table)...)
}
