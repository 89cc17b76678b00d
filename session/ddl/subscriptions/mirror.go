package subscriptions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// mirror makes the local tables of a subscription with create_tables fit a description of its source.
//
// The stream tells of no DDL, and has no changes for the values that DDL gives to rows. So a
// table is altered in place only where the source has not rewritten it, and is otherwise copied again.
type mirror struct {
	e      *object.Env
	sub    *catalog.Subscription
	source *publisher.Description
	// need is that of a table which is new to the subscription.
	need catalog.CopyNeed
	// isAsked says that a user's statement runs it, and so accepts the source's partitions as they are.
	isAsked bool
	// filled has the value that the old rows have been given in each added column.
	filled map[addedColumn]string
}

// Mirror fits the local tables to a description, and edits a clone of the subscription to match. The tables
// in stale are copied again in any case. If a change cannot be followed, it says what to do.
func Mirror(e *object.Env, s *catalog.Subscription, d *publisher.Description, stale []catalog.OID) {
	m := mirror{e: e, sub: s, source: d, need: catalog.CopyAppending}
	m.run()
	for _, oid := range stale {
		if entry := s.Feeds(oid); entry != nil {
			m.copyAgain(entry)
		}
	}
}

func (m *mirror) run() {
	defer m.e.UsePath(catalog.SystemSchemaName)()
	m.sub.Tables = slices.DeleteFunc(m.sub.Tables, func(entry catalog.SubscribedTable) bool { return m.e.Catalog().Table(entry.Table) == nil })
	if m.isResync() {
		m.matchByName()
	}
	m.followTypes()
	m.detachMoved()
	isKnown := map[uint32]bool{}
	for i := range m.sub.Tables {
		entry := &m.sub.Tables[i]
		isKnown[entry.Source.OID] = true
		if t := m.source.Table(entry.Source.OID); t != nil && t.Published {
			m.follow(entry, t)
		} else {
			m.leave(entry)
		}
	}
	for _, t := range m.source.Published() {
		if !isKnown[t.OID] {
			m.adopt(t)
		}
	}
}

func (m *mirror) isResync() bool { return m.need == catalog.CopyReplacing }

// matchByName has each table copied from the one of its name, whatever it has followed. It keeps its
// last shape, since new rows alone do not mend a column that has changed.
func (m *mirror) matchByName() {
	before := &catalog.Subscription{Tables: m.sub.Tables}
	m.sub.Tables = nil
	for _, t := range m.source.Published() {
		if local := findTable(m.e, &t.SourceTable); local != nil && before.Feeds(local.OID) != nil {
			shape := before.Feeds(local.OID).Source
			shape.OID = t.OID
			m.sub.Tables = append(m.sub.Tables, catalog.SubscribedTable{Table: local.OID, Source: shape, Copy: m.need})
		}
	}
}

// adopt subscribes to a table, which it creates if need be.
func (m *mirror) adopt(t *publisher.Table) {
	local := m.ensureTable(t)
	if other := m.sub.Feeds(local.OID); other != nil {
		panic(m.errChange(t, "has been replaced by another", "Drop or rename the table here"))
	}
	for i := range t.Columns {
		if c := &t.Columns[i]; local.ColumnNamed(c.Name) == nil {
			m.addColumn(local, t, c)
		} else if m.isResync() {
			m.widen(local, t, c)
		}
	}
	m.sub.Tables = append(m.sub.Tables, catalog.SubscribedTable{Table: local.OID, Source: t.SourceTable, Copy: m.need})
}

// leave notes that a table is published no more. It keeps its rows, and gets the changes that are on their way.
func (m *mirror) leave(entry *catalog.SubscribedTable) {
	if local := m.e.Catalog().Table(entry.Table); local.PartitionOf != 0 && !entry.Left && !m.isAsked {
		gone := &publisher.Table{SourceTable: entry.Source}
		panic(m.errChange(gone, "is a partition, and has left the publications", "Drop or detach it here, or keep it with "+m.refreshStatement()))
	}
	entry.Left = true
}

// follow brings a table from the shape that it last had at the source to the present one.
func (m *mirror) follow(entry *catalog.SubscribedTable, t *publisher.Table) {
	old := &entry.Source
	local := m.e.Catalog().Table(entry.Table)
	m.checkFollowable(local, old, t)
	if !m.isAsked {
		m.checkLeaves(old, t)
	}
	isExact := !entry.Left && old.Filter == t.Filter
	for i := range t.Columns {
		isExact = m.followColumn(local, old, t, &t.Columns[i]) && isExact
	}
	if !isExact {
		m.copyAgain(entry)
	}
	if !slices.Equal(old.Places, t.Places) {
		m.attach(entry, t)
	}
	if reason := unstreamedChange(old, &t.SourceTable); reason != "" {
		m.copyAgainOrAsk(entry, reason)
	}
	entry.Source = t.SourceTable
	entry.Left = false
}

// checkFollowable refuses a new name, a new key or a lost column, until the local table has been changed likewise.
func (m *mirror) checkFollowable(local *catalog.Table, old *catalog.SourceTable, t *publisher.Table) {
	if old.FullName() != t.FullName() && findTable(m.e, &t.SourceTable) != local {
		panic(m.errChange(t, fmt.Sprintf(`was "%s" before`, old.FullName()), "Give the table here the new name too"))
	}
	key := keyOf(m.e.Catalog(), local)
	if !slices.Equal(old.Key, t.Key) && key != nil && !slices.Equal(key, t.Key) {
		panic(errShape(t, "has another key", "Change the key here too, or drop the table to have it made again"))
	}
	for _, c := range old.Columns {
		now := t.Column(c.Name)
		// Under another number it has been dropped and added again.
		isLost := now == nil || now.Number != c.Number && !m.isResync()
		if isLost && local.ColumnNamed(c.Name) != nil {
			panic(errShape(t, fmt.Sprintf(`has lost its column "%s"`, c.Name), "Drop or rename the column here too"))
		}
	}
}

// followColumn reports whether the local rows are sure to have the source's values in it.
func (m *mirror) followColumn(local *catalog.Table, old *catalog.SourceTable, t *publisher.Table, c *catalog.SourceColumn) (isExact bool) {
	isInPlace := t.File != 0 && t.File == old.File
	was := old.Column(c.Name)
	own := local.ColumnNamed(c.Name)
	if own == nil {
		m.addColumn(local, t, c)
	}
	switch {
	case own == nil || was == nil:
		value, isFilled := m.filled[m.addedTo(local, c)]
		isNew := c.Number > old.LastColumn
		return c.Generated != "" || isNew && isInPlace && isFilled && value == missingValue(t, c)
	case was.Generated != c.Generated && (own.Generated || c.Generated != ""):
		panic(errShape(t, fmt.Sprintf(`computes its column "%s" otherwise`, c.Name), "Drop the column here, to have it made again"))
	case was.TypeName == c.TypeName:
		return true
	}
	if !m.widen(local, t, c) && !widens(m.typeOf(t, was), m.typeOf(t, c)) {
		panic(errShape(t, fmt.Sprintf(`has changed its column "%s" to %s`, c.Name, c.TypeName), "Change the column's type here too"))
	}
	return isInPlace
}

// checkLeaves refuses partitions that have come or gone with their rows, of which the stream says nothing.
func (m *mirror) checkLeaves(old *catalog.SourceTable, t *publisher.Table) {
	has := map[uint32]bool{}
	for _, leaf := range old.Leaves {
		has[leaf.OID] = true
	}
	remedy := "Keep the rows as they are here with " + m.refreshStatement()
	for _, leaf := range t.Leaves {
		if leaf.Attached && !has[leaf.OID] {
			panic(m.errChange(t, "has had a partition attached", remedy))
		}
		delete(has, leaf.OID)
	}
	if len(has) > 0 {
		panic(m.errChange(t, "has had a partition dropped or detached", remedy))
	}
}

// unstreamedChange says why a table's rows may have changed without a word in the stream, or is empty.
func unstreamedChange(old, now *catalog.SourceTable) string {
	isAltered := func(c catalog.SourceColumn) bool {
		was := old.Column(c.Name)
		return was != nil && was.Version != c.Version
	}
	if now.File != old.File && (now.Toast != old.Toast || slices.ContainsFunc(now.Columns, isAltered)) {
		return "has been rewritten"
	}
	files := map[uint32]uint32{}
	for _, leaf := range old.Leaves {
		files[leaf.OID] = leaf.File
	}
	if slices.ContainsFunc(now.Leaves, func(leaf catalog.SourceLeaf) bool { return cmp.Or(files[leaf.OID], leaf.File) != leaf.File }) {
		return "has had a partition truncated or rewritten"
	}
	if hasRejoined(old.Memberships, now.Memberships) {
		return "has left the publications for a while"
	}
	return ""
}

// hasRejoined reports whether a table is in one of its former publications, and yet in none without a break.
func hasRejoined(old, now []catalog.SourceMembership) bool {
	isBack := false
	for _, was := range old {
		if slices.Contains(now, was) {
			return false
		}
		samePublication := func(is catalog.SourceMembership) bool { return is.Publication == was.Publication }
		isBack = isBack || slices.ContainsFunc(now, samePublication)
	}
	return isBack
}

// copyAgainOrAsk has a table copied again or, if it may not be, leaves the choice to its user.
func (m *mirror) copyAgainOrAsk(entry *catalog.SubscribedTable, reason string) {
	if !m.tryCopyAgain(entry) && !m.isAsked {
		panic(m.errChange(&publisher.Table{SourceTable: entry.Source}, reason, "Keep the rows as they are here with "+m.refreshStatement()))
	}
}

func (m *mirror) copyAgain(entry *catalog.SubscribedTable) {
	if !m.tryCopyAgain(entry) {
		t := &publisher.Table{SourceTable: entry.Source}
		panic(m.errChange(t, "must be copied again, but the table here has rows from elsewhere", "Save those, and drop the table here to have another made"))
	}
}

// tryCopyAgain has a table's rows replaced, and reports false if some may not be the source's.
func (m *mirror) tryCopyAgain(entry *catalog.SubscribedTable) bool {
	if entry.Copy != catalog.CopyNothing {
		return true
	}
	sharesTable := func(other *catalog.Subscription) bool {
		return other.OID != m.sub.OID && other.Feeds(entry.Table) != nil
	}
	if entry.HadRows || slices.ContainsFunc(catalog.All[*catalog.Subscription](m.e.Catalog()), sharesTable) {
		return false
	}
	entry.Copy = catalog.CopyReplacing
	return true
}

func (m *mirror) refreshStatement() string {
	return "ALTER SUBSCRIPTION " + parse.Quote(m.sub.Name) + " REFRESH PUBLICATION"
}

// errShape is for a change that only DDL can follow.
func errShape(t *publisher.Table, change, remedy string) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table "%s" at the publisher %s`, t.FullName(), change).Hint("%s.", remedy)
}

// errChange is for one that a resync mends too.
func (m *mirror) errChange(t *publisher.Table, change, remedy string) *pgerr.Error {
	return errShape(t, change, remedy+". Or replace the rows of all tables with "+ResyncStatement(m.sub))
}

// keyOf names the columns of a table's record key or primary key.
func keyOf(c *catalog.Catalog, table *catalog.Table) []string {
	var ids []catalog.ColumnID
	for _, constraint := range catalog.Dependents[*catalog.Constraint](c, table.OID) {
		if constraint.Type == catalog.PrimaryKey {
			ids = catalog.Get[*catalog.Index](c, constraint.Index).Columns()
		}
	}
	if table.Keyed != nil {
		ids = table.Keyed.RecordKey
	}
	var names []string
	for _, id := range ids {
		names = append(names, table.Column(id).Name)
	}
	return names
}
