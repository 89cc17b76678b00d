package ddl

import (
	"slices"
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func (e *Env) mustCreateDatabases(verb string) {
	if role := e.self(); !role.Superuser && !role.CreateDB {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s database", verb))
	}
}

func (e *Env) createDatabase(n *pg.CreatedbStmt) {
	e.mustCreateDatabases("create")
	database := &catalog.Database{Header: catalog.Header{OID: e.Store.NewOID(), Name: n.Dbname, Owner: e.Role}}
	for name, option := range settings.Options(n.Options) {
		switch value := settings.Argument(option.Arg); {
		case option.Arg == nil:
		case name == "owner":
			owner := e.open(named(pg.ObjectType_OBJECT_ROLE, value), storage.AccessShare, func(o catalog.Object) { e.mustBecome(o.(*catalog.Role)) })
			database.Owner = owner.Head().OID
		case name == "encoding" && slices.Contains([]string{"utf8", "utf-8", "unicode", "6"}, strings.ToLower(value)),
			name == "template" && (value == "template0" || value == "template1"),
			name == "locale_provider" && slices.Contains([]string{"libc", "builtin"}, strings.ToLower(value)),
			name == "strategy", name == "collation_version":
		case slices.Contains([]string{"locale", "lc_collate", "lc_ctype", "builtin_locale", "icu_locale", "locale_provider"}, name):
			if !settings.IsCLocale(value) {
				panic(errLocale(database, option))
			}
		default:
			e.setDatabaseOption(database, option)
		}
	}
	e.create(database)
	e.put(&catalog.Schema{Header: catalog.Header{
		OID: e.Store.NewOID(), Database: database.OID, Name: "public", Owner: database.Owner,
		Comment: catalog.PublicSchemaComment, Grants: catalog.PublicSchemaGrants(database.Owner),
	}})
}

func errLocale(database *catalog.Database, option *pg.DefElem) *pgerr.Error {
	return pgerr.Unsupported("a database with %s %s", strings.ToUpper(option.Defname), settings.Argument(option.Arg)).
		Detail("Text sorts by bytes, as under the C locale.").
		Hint("If that order will do, leave out the locale options. To restore a dump, first run CREATE DATABASE %s, and then the dump again, passing over this error.",
			parse.Quote(database.Name)).
		At(option.Location)
}

func (e *Env) alterDatabase(n *pg.AlterDatabaseStmt) {
	database := e.edit(named(pg.ObjectType_OBJECT_DATABASE, n.Dbname), storage.ShareUpdateExclusive).(*catalog.Database)
	for _, option := range settings.Options(n.Options) {
		e.setDatabaseOption(database, option)
	}
	if database.NoConnections && database.OID == e.Scope().Database.OID {
		panic(pgerr.New(pgerr.InvalidParameterValue, "cannot disallow connections for current database"))
	}
	e.put(database)
}

// setDatabaseOption applies an option that both CREATE and ALTER DATABASE take.
func (e *Env) setDatabaseOption(database *catalog.Database, option *pg.DefElem) {
	switch name := option.Defname; {
	case name == "connection_limit":
		database.ConnectionLimit = connectionLimit(option)
	case name == "allow_connections":
		database.NoConnections = !settings.IsOn(option)
	case name == "tablespace", name == "is_template" && !settings.IsOn(option):
	default:
		panic(pgerr.Unsupported("%s with %s %s", e.tag, strings.ToUpper(name), settings.Argument(option.Arg)).At(option.Location))
	}
}

// connectionLimit reads CONNECTION LIMIT, and returns nil for none.
func connectionLimit(option *pg.DefElem) *int {
	limit, err := strconv.Atoi(settings.Argument(option.Arg))
	switch {
	case option.Arg == nil || limit == -1:
		return nil
	case err != nil || limit < 0:
		panic(pgerr.New(pgerr.InvalidParameterValue, "invalid connection limit: %s", settings.Argument(option.Arg)))
	}
	return &limit
}

func (e *Env) alterDatabaseSet(n *pg.AlterDatabaseSetStmt) {
	database := e.edit(named(pg.ObjectType_OBJECT_DATABASE, n.Dbname), storage.ShareUpdateExclusive).(*catalog.Database)
	database.Settings = e.changeSettings(database.Settings, 0, n.Setstmt)
	e.put(database)
}

// departureTime is how long sessions that are closing get to leave a database.
const departureTime = 2 * time.Second

// awaitDeparture fails unless a database's sessions end soon.
func (e *Env) awaitDeparture(database catalog.Object, force bool) {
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
				check(guard.MaySignal(e.catalog(), e.Role, a))
				e.Signal(a.PID, true)
			}
		}
	}
}

func (e *Env) dropDatabase(n *pg.DropdbStmt) {
	ref := named(pg.ObjectType_OBJECT_DATABASE, n.Dbname)
	ref.missingOK = n.MissingOk
	database := e.open(ref, storage.AccessExclusive, func(o catalog.Object) {
		e.mustOwn(o)
		if o.Head().OID == e.Scope().Database.OID {
			panic(pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database"))
		}
		e.awaitDeparture(o, settings.Options(n.Options)["force"] != nil)
	})
	if database != nil {
		check(Purge(e.Ctx, e.Txn, database))
	}
}

// changeSettings applies SET or RESET to what a role or a database gives new sessions.
func (e *Env) changeSettings(list []catalog.Setting, database catalog.OID, n *pg.VariableSetStmt) []catalog.Setting {
	list = slices.DeleteFunc(list, func(s catalog.Setting) bool {
		d, err := settings.Lookup(s.Name)
		return s.Database == database && (err != nil || d.Allow(e.self().Superuser) == nil) && (n.Kind == pg.VariableSetKind_VAR_RESET_ALL || strings.EqualFold(s.Name, n.Name))
	})
	if n.Kind != pg.VariableSetKind_VAR_SET_VALUE && n.Kind != pg.VariableSetKind_VAR_SET_CURRENT {
		return list
	}
	d, value := must(settings.Lookup(n.Name)), e.Settings.Get(n.Name)
	check(d.Allow(e.self().Superuser))
	if n.Kind == pg.VariableSetKind_VAR_SET_VALUE {
		value = must(settings.Flatten(n))
	}
	must(e.Settings.With(d.Name, value))
	return append(list, catalog.Setting{Database: database, Name: d.Name, Value: value})
}
