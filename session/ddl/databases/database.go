package databases

import (
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Create runs CREATE DATABASE.
func Create(e *object.Env, n *pg.CreatedbStmt) {
	e.MustCreateDatabases("create")
	database := &catalog.Database{Header: catalog.Header{OID: e.Store.NewOID(), Name: n.Dbname, Owner: e.Role}}
	for name, option := range settings.Options(n.Options) {
		switch value := settings.Argument(option.Arg); {
		case option.Arg == nil:
		case name == "owner":
			mayOwn := func(o catalog.Object) { e.MustBecome(o.(*catalog.Role)) }
			owner := e.Open(object.NamedRef(pg.ObjectType_OBJECT_ROLE, value), storage.AccessShare, mayOwn)
			database.Owner = owner.Head().OID
		case name == "encoding" && slices.Contains([]string{"utf8", "utf-8", "unicode", "6"}, strings.ToLower(value)),
			name == "template" && (value == "template0" || value == "template1"),
			name == "strategy", name == "collation_version", slices.Contains(localeOptions, name):
		default:
			setDatabaseOption(e, database, option)
		}
	}
	database.Locale = localeOf(e, settings.Options(n.Options))
	e.Create(database)
	e.Put(&catalog.Schema{Header: catalog.Header{
		OID: e.Store.NewOID(), Database: database.OID, Name: "public", Owner: catalog.DatabaseOwner,
		Comment: catalog.PublicSchemaComment, Grants: catalog.PublicSchemaGrants(catalog.DatabaseOwner),
	}})
}

// Alter runs ALTER DATABASE with options.
func Alter(e *object.Env, n *pg.AlterDatabaseStmt) {
	database := e.Edit(object.NamedRef(pg.ObjectType_OBJECT_DATABASE, n.Dbname), storage.ShareUpdateExclusive).(*catalog.Database)
	for _, option := range settings.Options(n.Options) {
		setDatabaseOption(e, database, option)
	}
	if database.NoConnections && database.OID == e.Scope().Database.OID {
		panic(pgerr.New(pgerr.InvalidParameterValue, "cannot disallow connections for current database"))
	}
	e.Put(database)
}

// setDatabaseOption applies an option that both CREATE and ALTER DATABASE take.
func setDatabaseOption(e *object.Env, database *catalog.Database, option *pg.DefElem) {
	switch name := option.Defname; {
	case name == "connection_limit":
		database.ConnectionLimit = object.ConnectionLimit(option)
	case name == "allow_connections":
		database.NoConnections = !settings.IsOn(option)
	case name == "tablespace", name == "is_template" && !settings.IsOn(option):
	default:
		panic(pgerr.Unsupported("%s with %s %s", e.Tag, strings.ToUpper(name), settings.Argument(option.Arg)).At(option.Location))
	}
}

// AlterSettings runs ALTER DATABASE ... SET and RESET.
func AlterSettings(e *object.Env, n *pg.AlterDatabaseSetStmt) {
	database := e.Edit(object.NamedRef(pg.ObjectType_OBJECT_DATABASE, n.Dbname), storage.ShareUpdateExclusive).(*catalog.Database)
	database.Settings = object.ChangeSettings(e, database.Settings, 0, n.Setstmt)
	e.Put(database)
}

// departureTime is how long sessions that are closing get to leave a database.
const departureTime = 2 * time.Second

// AwaitDeparture fails unless a database's sessions end soon.
func AwaitDeparture(e *object.Env, database catalog.Object, force bool) {
	for deadline := time.Now().Add(departureTime); ; time.Sleep(10 * time.Millisecond) {
		others := slices.DeleteFunc(e.Sessions(), func(a guard.Activity) bool { return a.Database != database.Head().OID })
		if len(others) == 0 {
			return
		}
		if time.Now().After(deadline) {
			panic(pgerr.New(pgerr.ObjectInUse, `database "%s" is being accessed by other users`, database.Head().Name))
		}
		for _, a := range others {
			if force {
				pgerr.Check(guard.MaySignal(e.Catalog(), e.Role, a))
				e.Signal(a.PID, true)
			}
		}
	}
}

// Drop runs DROP DATABASE.
func Drop(e *object.Env, n *pg.DropdbStmt) {
	ref := object.NamedRef(pg.ObjectType_OBJECT_DATABASE, n.Dbname)
	ref.MissingOK = n.MissingOk
	database := e.Open(ref, storage.AccessExclusive, func(o catalog.Object) {
		e.MustOwn(o)
		if o.Head().OID == e.Scope().Database.OID {
			panic(pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database"))
		}
		if followers := catalog.Dependents[*catalog.Subscription](e.Catalog(), o.Head().OID); len(followers) > 0 {
			panic(pgerr.New(pgerr.ObjectInUse, `database "%s" is being used by logical replication subscription`, o.Head().Name).
				Hint(`Drop subscription "%s" first, so that its slot is dropped too.`, followers[0].Name))
		}
		AwaitDeparture(e, o, settings.Options(n.Options)["force"] != nil)
	})
	if database != nil {
		dependency.Purge(e.Ctx, e.Txn, database)
	}
}
