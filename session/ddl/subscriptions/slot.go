package subscriptions

import (
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// isHome reports whether the subscription's slot is this data directory's, and not that of one it was restored from.
func isHome(e *object.Env, s *catalog.Subscription) bool {
	return s.Home == pgerr.Must(e.Store.Identity())
}

func createSlot(e *object.Env, source *publisher.Source, s *catalog.Subscription) {
	c := pgerr.Must(source.ConnectForReplication(e.Ctx))
	defer c.Close()
	pgerr.Check(c.CreateSlot(e.Ctx, s.Slot, s.Failover))
	e.Notice(pgerr.SuccessfulCompletion, `created replication slot "%s" on publisher`, s.Slot)
}

// dropSlot passes over one that is gone.
func dropSlot(e *object.Env, s *catalog.Subscription) error {
	source, err := publisher.Of(e.Catalog(), s)
	if err != nil {
		return err
	}
	c, err := source.ConnectForReplication(e.Ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	switch err := c.DropSlot(e.Ctx, s.Slot); {
	case err == nil:
		e.Notice(pgerr.SuccessfulCompletion, `dropped replication slot "%s" on publisher`, s.Slot)
	case !pgerr.Is(err, pgerr.UndefinedObject):
		return err
	}
	return nil
}

// resync has the rows of all tables replaced by the source's, and makes the slot anew if it is gone or lost.
func resync(e *object.Env, s *catalog.Subscription, o options) {
	if o.copyNeed() == catalog.CopyNothing {
		panic(pgerr.New(pgerr.SyntaxError, "resync = true and copy_data = false are mutually exclusive options"))
	}
	source := pgerr.Must(publisher.Of(e.Catalog(), s))
	c := pgerr.Must(source.Connect(e.Ctx))
	defer c.Close()
	slot := pgerr.Must(c.Slot(e.Ctx, s.Slot))
	if slot != nil && !isHome(e, s) {
		panic(pgerr.New(pgerr.ObjectInUse, `replication slot "%s" may be that of another server`, s.Slot).
			Hint("Choose a new name with ALTER SUBSCRIPTION ... SET (slot_name = ...), or take this one over with ALTER SUBSCRIPTION ... ENABLE."))
	}
	enable(e, s)
	s.Skip = 0
	s.Diverged = false
	if !s.CreateTables {
		s.Tables = nil
	}
	refresh(e, s, catalog.CopyReplacing)
	if slot != nil && slot.Lost {
		pgerr.Check(dropSlot(e, s))
	}
	if slot == nil || slot.Lost {
		createSlot(e, source, s)
	}
}

// ResyncStatement returns the statement that runs resync, for hints.
func ResyncStatement(s *catalog.Subscription) string {
	return "ALTER SUBSCRIPTION " + parse.Quote(s.Name) + " REFRESH PUBLICATION WITH (resync = true)"
}
