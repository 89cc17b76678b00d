package triggers

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

var modes = map[pg.AlterTableType]catalog.TriggerMode{
	pg.AlterTableType_AT_EnableTrig:        catalog.FiresOnOrigin,
	pg.AlterTableType_AT_EnableTrigAll:     catalog.FiresOnOrigin,
	pg.AlterTableType_AT_EnableTrigUser:    catalog.FiresOnOrigin,
	pg.AlterTableType_AT_EnableAlwaysTrig:  catalog.FiresAlways,
	pg.AlterTableType_AT_EnableReplicaTrig: catalog.FiresOnReplica,
	pg.AlterTableType_AT_DisableTrig:       catalog.FiresNever,
	pg.AlterTableType_AT_DisableTrigAll:    catalog.FiresNever,
	pg.AlterTableType_AT_DisableTrigUser:   catalog.FiresNever,
}

// SetsMode reports whether an action of ALTER TABLE enables or disables triggers.
func SetsMode(cmd *pg.AlterTableCmd) bool { return modes[cmd.Subtype] != 0 }

// SetMode carries out such an action.
func SetMode(e *object.Env, o catalog.Object, cmd *pg.AlterTableCmd) {
	table, ok := o.(*catalog.Table)
	if !ok || table.IsMaterializedView() {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot enable or disable triggers of relation "%s"`, o.Head().Name).
			Detail("%s", object.NotSupportedFor(o.Kind())))
	}
	mode := modes[cmd.Subtype]
	chosen := catalog.TriggersOf(e.Catalog(), table.OID)
	if cmd.Name != "" {
		named := e.TriggerNamed(table.OID, cmd.Name)
		if named == nil {
			panic(object.ErrNoTrigger(table, cmd.Name))
		}
		chosen = []*catalog.Trigger{named}
	}
	for _, t := range chosen {
		if e.Only {
			t = catalog.Clone(t)
			t.Mode = mode
			e.Put(t)
		} else {
			inherit.Change(e, t, func(t *catalog.Trigger) { t.Mode = mode })
		}
	}
	if cmd.Subtype == pg.AlterTableType_AT_EnableTrigAll || cmd.Subtype == pg.AlterTableType_AT_DisableTrigAll {
		switchForeignKeys(e, table, mode == catalog.FiresNever)
	}
}

// switchForeignKeys turns a table's side of its foreign keys off or on, since PostgreSQL enforces them by triggers.
func switchForeignKeys(e *object.Env, table *catalog.Table, off bool) {
	for _, listed := range catalog.Dependents[*catalog.Constraint](e.Catalog(), table.OID) {
		if listed.Type != catalog.ForeignKey {
			continue
		}
		if !e.CurrentRole().Superuser {
			panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied: foreign key "%s" is enforced by system triggers`, listed.Name).
				Hint("Use TRIGGER USER in place of TRIGGER ALL."))
		}
		key := object.Locked[*catalog.Constraint](e, listed.OID, storage.ShareUpdateExclusive)
		inherit.Change(e, key, func(own *catalog.Constraint) {
			if key.Table == table.OID {
				own.ChildUnchecked = off
			}
			if key.RefTable == table.OID {
				own.ParentUnchecked = off
			}
		})
	}
}
