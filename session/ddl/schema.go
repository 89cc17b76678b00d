package ddl

import (
	"cmp"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func named(objectType pg.ObjectType, name string) reference {
	return reference{objectType: objectType, name: pg.MakeStrNode(name)}
}

func (e *Env) checkSchemaName(name string) {
	if strings.HasPrefix(name, "pg_") {
		panic(pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).Detail(`The prefix "pg_" is reserved for system schemas.`))
	}
	if e.Scope().System.Schema(0, name) != nil {
		panic(pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, name))
	}
}

func (e *Env) createSchema(n *pg.CreateSchemaStmt) {
	if n.SchemaElts != nil {
		panic(pgerr.Unsupported("CREATE SCHEMA with objects in it").Hint("Create them in statements of their own."))
	}
	database := e.Scope().Database
	e.require(database, catalog.PrivCreate)
	schema := &catalog.Schema{Header: catalog.Header{OID: e.Store.NewOID(), Database: database.OID, Name: n.Schemaname, Owner: e.Role}}
	if n.Authrole != nil {
		owner := e.roleOf(n.Authrole)
		e.mustBecome(owner)
		schema.Owner, schema.Name = owner.OID, cmp.Or(schema.Name, owner.Name)
	}
	e.checkSchemaName(schema.Name)
	if !e.exists(schema, n.IfNotExists) {
		e.create(schema)
	}
}

func (e *Env) createDatabase(n *pg.CreatedbStmt) {
	if role := e.self(); !role.Superuser && !role.CreateDB {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to create database"))
	}
	database := &catalog.Database{Header: catalog.Header{OID: e.Store.NewOID(), Name: n.Dbname, Owner: e.Role}}
	otherLocale := false
	for name, option := range options(n.Options) {
		switch value := settings.Argument(option.Arg); {
		case option.Arg == nil:
		case name == "owner":
			owner := e.open(named(pg.ObjectType_OBJECT_ROLE, value), storage.AccessShare, func(o catalog.Object) { e.mustBecome(o.(*catalog.Role)) })
			database.Owner = owner.Head().OID
		case name == "encoding" && slices.Contains([]string{"utf8", "utf-8", "unicode", "6"}, strings.ToLower(value)),
			name == "template" && (value == "template0" || value == "template1"),
			name == "connection_limit" && value == "-1", name == "allow_connections" && isOn(option), name == "is_template" && !isOn(option),
			slices.Contains([]string{"tablespace", "strategy", "locale_provider", "lc_ctype", "collation_version"}, name):
		case slices.Contains([]string{"locale", "lc_collate", "icu_locale", "builtin_locale"}, name):
			otherLocale = otherLocale || value != "C" && value != "POSIX"
		default:
			panic(pgerr.Unsupported("CREATE DATABASE with %s %s", strings.ToUpper(name), value).At(option.Location))
		}
	}
	e.create(database)
	if otherLocale {
		e.notice(pgerr.SuccessfulCompletion, "text sorts by bytes, as under the C locale")
	}
	e.put(&catalog.Schema{Header: catalog.Header{
		OID: e.Store.NewOID(), Database: database.OID, Name: "public", Owner: database.Owner,
		Comment: catalog.PublicSchemaComment, Grants: catalog.PublicSchemaGrants(database.Owner),
	}})
}

// departureTime is how long sessions that are closing get to leave a database.
const departureTime = 2 * time.Second

// awaitDeparture fails unless a database's sessions end soon.
func (e *Env) awaitDeparture(database catalog.Object, force bool) {
	for deadline := time.Now().Add(departureTime); ; time.Sleep(10 * time.Millisecond) {
		others := slices.DeleteFunc(e.Sessions(), func(a system.Activity) bool { return a.Database != database.Head().OID })
		if len(others) == 0 {
			return
		}
		if time.Now().After(deadline) {
			panic(pgerr.New(pgerr.ObjectInUse, `database "%s" is being accessed by other users`, database.Head().Name))
		}
		for _, a := range others {
			if force {
				check(system.MaySignal(e.catalog(), e.Role, a))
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
		e.awaitDeparture(o, options(n.Options)["force"] != nil)
	})
	if database != nil {
		check(Purge(e.Ctx, e.Txn, database))
	}
}

func (e *Env) alterDatabaseSet(n *pg.AlterDatabaseSetStmt) {
	database := e.edit(named(pg.ObjectType_OBJECT_DATABASE, n.Dbname), storage.ShareUpdateExclusive).(*catalog.Database)
	database.Settings = e.changeSettings(database.Settings, 0, n.Setstmt)
	e.put(database)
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
