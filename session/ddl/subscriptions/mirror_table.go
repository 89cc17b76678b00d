package subscriptions

import (
	"fmt"
	"strings"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// exec runs a statement that is about a source's table.
func (m *mirror) exec(t *publisher.Table, sql string) {
	if err := m.e.Exec(sql); err != nil {
		panic(m.errDefining(t, err))
	}
}

func (m *mirror) errDefining(t *publisher.Table, err error) *pgerr.Error {
	failure := pgerr.From(err).Within(fmt.Sprintf(`fitting table "%s" to the publisher's`, t.FullName()))
	switch {
	case failure.Code == pgerr.UndefinedFunction:
		return failure.Hint("Create the function here first, or leave the table out of the publication.")
	case strings.Contains(failure.Message, "used by a view"):
		return failure.Hint("Drop the view, and create it again once the subscription has gone on.")
	}
	return failure.Hint("Create or alter the table yourself, with text for any type that is missing here, or leave it out of the publication.")
}

func quoteAll(separator string, names ...string) string {
	return strings.Join(sliceutil.Map(names, parse.Quote), separator)
}

func (m *mirror) nameOf(o catalog.Object) string {
	name := m.e.Scope().FullName(o)
	return quoteAll(".", name.Schema, name.Name)
}

func (m *mirror) ensureSchema(t *publisher.Table, name string) {
	if m.e.Scope().Schema(name) == nil {
		m.exec(t, "CREATE SCHEMA "+parse.Quote(name))
	}
}

// ensureTable returns the local table of a source table's name, and first creates it if there is none. It gets the
// source's key, and no other constraint: the source has checked those, and may give them up without a word.
func (m *mirror) ensureTable(t *publisher.Table) *catalog.Table {
	if local := findTable(m.e, &t.SourceTable); local != nil {
		return local
	}
	m.ensureSchema(t, t.Schema)
	m.ensureTypes(t)
	var elements []string
	var before, after string
	parent := m.source.Table(t.Parent)
	if parent == nil {
		elements = sliceutil.Map(t.Columns, columnDefinition)
	} else {
		before = " PARTITION OF " + m.nameOf(m.ensureParent(t, parent))
		after = " " + t.Bound
	}
	switch {
	case m.keepsHistory(t):
		after += " WITH (record_key = " + parse.QuoteLiteral(quoteAll(",", t.Key...)) + ")"
	case t.Key != nil && (parent == nil || parent.Key == nil):
		elements = append(elements, keyDefinition(t))
	}
	// The changes of a partitioned table that is published itself do not tell of its partitions.
	if t.PartitionKey != "" && !t.Published {
		after += " PARTITION BY " + t.PartitionKey
	}
	if parent == nil || elements != nil {
		before += " (" + strings.Join(elements, ", ") + ")"
	}
	m.exec(t, "CREATE TABLE "+quoteAll(".", t.Schema, t.Name)+before+after)
	return findTable(m.e, &t.SourceTable)
}

func (m *mirror) ensureParent(t, parent *publisher.Table) *catalog.Table {
	if m.sub.History {
		panic(pgerr.Unsupported(`history for partition "%s"`, t.FullName()).
			Hint("Publish its changes as its root's, with ALTER PUBLICATION ... SET (publish_via_partition_root = true)."))
	}
	return m.ensureTable(parent)
}

func (m *mirror) keepsHistory(t *publisher.Table) bool {
	if !m.sub.History {
		return false
	}
	if t.Key == nil || t.KeyIsDeferrable {
		m.e.Notify("WARNING", pgerr.New(pgerr.Warning, `table "%s" keeps no history, since it has no key that always holds`, t.FullName()))
		return false
	}
	if t.Column(catalog.DeleteMarkerName) != nil {
		panic(pgerr.Unsupported(`history for table "%s", whose column %s would delete rows`, t.FullName(), catalog.DeleteMarkerName))
	}
	return true
}

func columnDefinition(c catalog.SourceColumn) string {
	definition := parse.Quote(c.Name) + " " + typeDefinition(&c)
	if c.Generated != "" {
		definition += " GENERATED ALWAYS AS (" + c.Generated + ") STORED"
	}
	return definition
}

func typeDefinition(c *catalog.SourceColumn) string {
	if c.Collation == "" {
		return c.TypeName
	}
	return c.TypeName + " COLLATE " + c.Collation
}

func keyDefinition(t *publisher.Table) string {
	columns := "(" + quoteAll(", ", t.Key...) + ")"
	switch {
	case !t.KeyIsPrimary:
		return "UNIQUE " + columns
	case t.KeyIsDeferrable:
		return "PRIMARY KEY " + columns + " DEFERRABLE INITIALLY DEFERRED"
	}
	return "PRIMARY KEY " + columns
}

// addedColumn names a column of a local table, or of a whole tree of partitions.
type addedColumn struct {
	root catalog.OID
	name string
}

func (m *mirror) addedTo(local *catalog.Table, c *catalog.SourceColumn) addedColumn {
	return addedColumn{catalog.RootOf(m.e.Catalog(), local).OID, c.Name}
}

// missingValue is SQL for what the source shows in the rows that are older than a column.
func missingValue(t *publisher.Table, c *catalog.SourceColumn) string {
	if value, isSet := t.Missing[c.Name]; isSet {
		return parse.QuoteLiteral(value)
	}
	return "NULL"
}

// addColumn leaves the old rows' value as the default, for the changes that are older than the column and still on their way.
func (m *mirror) addColumn(local *catalog.Table, t *publisher.Table, c *catalog.SourceColumn) {
	m.ensureTypes(t)
	added := m.addedTo(local, c)
	definition := columnDefinition(*c)
	if value := missingValue(t, c); value != "NULL" && c.Generated == "" {
		definition += " DEFAULT " + value
	}
	m.exec(t, "ALTER TABLE "+m.nameOf(m.e.Catalog().Table(added.root))+" ADD COLUMN "+definition)
	lazymap.Set(&m.filled, added, missingValue(t, c))
}

// widen gives a local column the source's type if that holds all its values, and reports whether it then has that type.
func (m *mirror) widen(local *catalog.Table, t *publisher.Table, c *catalog.SourceColumn) bool {
	root := catalog.RootOf(m.e.Catalog(), m.e.Catalog().Table(local.OID))
	own := root.ColumnNamed(c.Name).Type
	wanted, err := system.ParseType(m.e, c.TypeName)
	switch {
	case err != nil:
		return false
	case own.Is(wanted) && own.Mod == wanted.Mod:
		return true
	case !widens(own, wanted):
		return false
	}
	m.exec(t, "ALTER TABLE "+m.nameOf(root)+" ALTER COLUMN "+parse.Quote(c.Name)+" TYPE "+typeDefinition(c))
	return true
}
