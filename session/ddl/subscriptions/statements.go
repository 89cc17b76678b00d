package subscriptions

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// CreatesSlot reports whether a statement makes a slot, which no rollback would drop.
func CreatesSlot(n *pg.CreateSubscriptionStmt) bool {
	return !slices.ContainsFunc(n.Options, func(node *pg.Node) bool {
		option := node.GetDefElem()
		on, isBool := settings.ParseBool(settings.Argument(option.Arg))
		return (option.Defname == "connect" || option.Defname == "create_slot") && option.Arg != nil && isBool && !on
	})
}

// MayChangeSlot is CreatesSlot for ALTER SUBSCRIPTION.
func MayChangeSlot(n *pg.AlterSubscriptionStmt) bool {
	return slices.ContainsFunc(n.Options, func(node *pg.Node) bool {
		return node.GetDefElem().Defname == "resync" || node.GetDefElem().Defname == "failover"
	})
}

// Create runs CREATE SUBSCRIPTION.
func Create(e *object.Env, n *pg.CreateSubscriptionStmt) {
	o := readOptions(n.Options, append([]string{"connect", "enabled", "create_slot", "copy_data"}, alterable...)...)
	pgerr.Check(e.Catalog().RequireRole(e.Role, catalog.CreateSubscription, "create subscription"))
	e.Require(e.Scope().Database, catalog.PrivCreate)
	s := &catalog.Subscription{
		Header:            catalog.Header{OID: e.Store.NewOID(), Database: e.Scope().Database.OID, Name: n.Subname, Owner: e.Role},
		Connection:        n.Conninfo,
		Publications:      addPublications(nil, n.Publication),
		Slot:              n.Subname,
		PasswordRequired:  true,
		Origin:            "any",
		Streaming:         "off",
		SynchronousCommit: "off",
	}
	o.applyTo(e, s)
	if !o.isOn("connect", true) {
		o.exclude("connect = false", "enabled", "create_slot", "copy_data")
	}
	s.Enabled = o.isOn("enabled", true)
	createsSlot := o.isOn("create_slot", true)
	if s.Slot == "" && (s.Enabled || createsSlot) {
		panic(pgerr.New(pgerr.SyntaxError, "subscription with slot_name = NONE must also set enabled = false and create_slot = false"))
	}
	if s.Enabled || createsSlot {
		checkSlotName(s.Slot)
		s.Home = pgerr.Must(e.Store.Identity())
	}
	source := pgerr.Must(publisher.Of(e.Catalog(), s))
	e.Create(catalog.Clone(s))
	if !o.isOn("connect", true) {
		e.Notify("WARNING", pgerr.New(pgerr.Warning, "subscription was created, but is not connected").
			Hint("To initiate replication, you must manually create the replication slot, enable the subscription, and refresh the subscription."))
		return
	}
	refresh(e, s, o.copyNeed())
	e.Put(s)
	// The slot comes last, so that no other failure leaves it behind.
	if createsSlot {
		createSlot(e, source, s)
	}
}

func addPublications(list []string, added []*pg.Node) []string {
	for _, name := range parse.Strings(added) {
		if slices.Contains(list, name) {
			panic(pgerr.New(pgerr.DuplicateObject, `publication name "%s" used more than once`, name))
		}
		list = append(list, name)
	}
	return list
}

// edit locks a subscription, ends its worker and returns a clone, or nil if missingOK has let it be missing.
func edit(e *object.Env, name string, missingOK bool) *catalog.Subscription {
	ref := object.NamedRef(pg.ObjectType_OBJECT_SUBSCRIPTION, name)
	ref.MissingOK = missingOK
	s, _ := e.Edit(ref, storage.AccessExclusive).(*catalog.Subscription)
	if s != nil {
		s.Revision++
		e.Signal(e.Subscriptions.Status(e.Store, s).PID, true)
	}
	return s
}

// Alter runs ALTER SUBSCRIPTION.
func Alter(e *object.Env, n *pg.AlterSubscriptionStmt) {
	s := edit(e, n.Subname, false)
	CheckChange(e, s)
	switch n.Kind {
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_OPTIONS:
		setOptions(e, s, readOptions(n.Options, alterable...))
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_CONNECTION:
		s.Connection = n.Conninfo
		pgerr.Must(publisher.Of(e.Catalog(), s))
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_ENABLED:
		s.Enabled = false
		if readOptions(n.Options, "enabled").isOn("enabled", true) {
			enable(e, s)
		}
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_SKIP:
		skip(e, s, readOptions(n.Options, "lsn")["lsn"])
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_REFRESH:
		if o := readOptions(n.Options, "copy_data", "resync"); o.isOn("resync", false) {
			resync(e, s, o)
		} else {
			requireEnabled(s, "ALTER SUBSCRIPTION ... REFRESH")
			refresh(e, s, o.copyNeed())
		}
	default:
		changePublications(s, n)
		if o := readOptions(n.Options, "copy_data", "refresh"); o.isOn("refresh", true) {
			requireEnabled(s, "ALTER SUBSCRIPTION with refresh")
			refresh(e, s, o.copyNeed())
		}
	}
	e.Put(s)
}

func setOptions(e *object.Env, s *catalog.Subscription, o options) {
	o.applyTo(e, s)
	if s.Slot == "" && s.Enabled {
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot set slot_name = NONE for enabled subscription"))
	}
	if o["failover"] == nil {
		return
	}
	if s.Enabled || s.Slot == "" {
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot set failover for a subscription that is enabled or has no slot"))
	}
	c := pgerr.Must(pgerr.Must(publisher.Of(e.Catalog(), s)).ConnectForReplication(e.Ctx))
	defer c.Close()
	pgerr.Check(c.SetFailover(e.Ctx, s.Slot, s.Failover))
}

func enable(e *object.Env, s *catalog.Subscription) {
	if s.Slot == "" {
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot enable subscription that does not have a slot name"))
	}
	s.Enabled = true
	s.Home = pgerr.Must(e.Store.Identity())
}

func requireEnabled(s *catalog.Subscription, statement string) {
	if !s.Enabled {
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "%s is not allowed for disabled subscriptions", statement))
	}
}

func skip(e *object.Env, s *catalog.Subscription, option *pg.DefElem) {
	text := settings.Argument(option.Arg)
	if text == "none" {
		s.Skip = 0
		return
	}
	s.Skip = pgerr.Must(types.ParseLSN(text))
	if position := e.Store.Position(s.OID); s.Skip == 0 || s.Skip < position {
		panic(pgerr.New(pgerr.InvalidParameterValue, "skip WAL location (LSN %s) must be greater than origin LSN %s", s.Skip, position))
	}
}

func changePublications(s *catalog.Subscription, n *pg.AlterSubscriptionStmt) {
	switch n.Kind {
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_SET_PUBLICATION:
		s.Publications = addPublications(nil, n.Publication)
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_ADD_PUBLICATION:
		s.Publications = addPublications(s.Publications, n.Publication)
	default:
		for _, name := range parse.Strings(n.Publication) {
			at := slices.Index(s.Publications, name)
			if at < 0 {
				panic(pgerr.New(pgerr.InvalidObjectDefinition, `publication "%s" is not in subscription "%s"`, name, s.Name))
			}
			s.Publications = slices.Delete(s.Publications, at, at+1)
		}
	}
	if len(s.Publications) == 0 {
		panic(pgerr.New(pgerr.InvalidObjectDefinition, "cannot drop all the publications from a subscription"))
	}
}

// Drop runs DROP SUBSCRIPTION.
func Drop(e *object.Env, n *pg.DropSubscriptionStmt) {
	s := edit(e, n.Subname, n.MissingOk)
	if s == nil {
		return
	}
	pgerr.Check(e.Txn.Drop(e.Ctx, s.OID))
	switch {
	case s.Slot == "":
	case !isHome(e, s):
		e.Notice(pgerr.SuccessfulCompletion, `left replication slot "%s" on publisher, since this server has not used it`, s.Slot)
	default:
		if err := dropSlot(e, s); err != nil {
			panic(pgerr.From(err).Hint("Use ALTER SUBSCRIPTION ... DISABLE, and then ALTER SUBSCRIPTION ... SET (slot_name = NONE) to drop it without its slot."))
		}
	}
}
