package replication

import (
	"fmt"

	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// target is a locked table that takes the changes of a relation, for one batch.
type target struct {
	table    *catalog.Table
	entry    *catalog.SubscribedTable
	relation *publisher.Relation
	// frame acts as the role that writes the table.
	frame *frame.Frame
	// positions has the place in the table of each of the relation's columns.
	positions   []int
	hasTriggers bool
	changes     *changes
}

// flush writes the changes. Rows go before others take their keys, and updates may swap keys, as in any one statement.
func (t *target) flush() error {
	defer t.changes.clear()
	for _, command := range []logical.Command{logical.Delete, logical.Update, logical.Insert} {
		source := &changeSource{target: t, command: command, list: t.changes.withCommand(command)}
		if len(source.list) == 0 {
			continue
		}
		switch command {
		case logical.Insert:
			source.given = t.positions
		case logical.Update:
			for i, c := range t.table.Columns {
				if !c.Generated {
					source.given = append(source.given, i)
				}
			}
		}
		bound, err := bind.Apply(t.frame, t.table, command, source.given, source)
		if err == nil {
			_, err = t.frame.RunBound(bound, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// values converts one of the relation's columns in some rows of the changes. An unchanged value becomes NULL.
func (t *target) values(rows []int32, column int) (_ *vector.Vector, err error) {
	local := &t.table.Columns[t.positions[column]]
	v := vector.New(local.Type.Underlying())
	converter := field.Converter{Format: t.frame.Format()}
	converter.Convert(v, local.Type.Underlying(), t.changes.data, t.changes.column(rows, column), func(_ int, failure error) {
		if err == nil {
			err = pgerr.From(failure).Within(fmt.Sprintf(`column "%s"`, local.Name))
		}
	})
	return v, err
}

// truncate takes TRUNCATE's lock, which keeps readers out, only for the sake of its triggers.
func (t *target) truncate() error {
	if !firesOn(t.frame.Txn().Catalog(), t.table, catalog.OnTruncate) {
		return deleteAll(t.frame, t.table)
	}
	table, err := lockTable(t.frame, t.table.OID, storage.AccessExclusive)
	if err != nil {
		return err
	}
	err = t.frame.Define(func(e *ddl.Env) {
		e.Require(table, catalog.PrivTruncate)
		tables.TruncateTables(e, []*catalog.Table{table}, false, false)
	})
	t.table = t.frame.Txn().Catalog().Table(table.OID) // which has new storage
	return err
}

// deleteAll empties a table, whose readers go on seeing its rows until the commit.
func deleteAll(f *frame.Frame, table *catalog.Table) error {
	table, err := lockTable(f, table.OID, storage.Exclusive)
	if err != nil {
		return err
	}
	return f.Define(func(e *ddl.Env) {
		e.Require(table, catalog.PrivTruncate)
		for _, each := range withPartitions(e.Catalog(), table) {
			if each.HasStorage() {
				pgerr.Check(e.Txn.DeleteAll(e.Ctx, each))
			}
		}
	})
}
