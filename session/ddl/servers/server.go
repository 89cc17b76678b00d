package servers

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Create runs CREATE SERVER.
func Create(e *object.Env, n *pg.CreateForeignServerStmt) {
	at := slices.IndexFunc(catalog.Wrappers, func(w catalog.Wrapper) bool { return w.Name == n.Fdwname && w != catalog.ExternalWrapper })
	switch {
	case at < 0:
		panic(pgerr.Unsupported(`foreign-data wrapper "%s"`, n.Fdwname).Hint("There are postgres_fdw, trino and s3. Files need no server."))
	case !e.CurrentRole().Superuser:
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied for foreign-data wrapper %s", n.Fdwname))
	case n.Servertype != "" || n.Version != "":
		panic(pgerr.Unsupported("a server's TYPE or VERSION"))
	case n.Servername == catalog.ExternalServer.Name:
		panic(pgerr.New(pgerr.DuplicateObject, `server "%s" already exists`, n.Servername))
	}
	server := &catalog.Server{
		Header:  catalog.Header{OID: e.Store.NewOID(), Database: e.Scope().Database.OID, Name: n.Servername, Owner: e.Role},
		Wrapper: catalog.Wrappers[at].OID,
	}
	if extension := e.Scope().Extension(n.Fdwname); extension != nil {
		server.Depends = []catalog.Dependency{{On: extension.OID}}
	}
	setOptions(server, n.Options)
	if !e.SkipIfExists(server, n.IfNotExists) {
		e.Create(server)
	}
}

// Alter runs ALTER SERVER ... OPTIONS.
func Alter(e *object.Env, n *pg.AlterForeignServerStmt) {
	server := e.Edit(object.NamedRef(pg.ObjectType_OBJECT_FOREIGN_SERVER, n.Servername), storage.ShareUpdateExclusive).(*catalog.Server)
	switch {
	case n.HasVersion:
		panic(pgerr.Unsupported("a server's TYPE or VERSION"))
	case !e.CurrentRole().Superuser:
		panic(pgerr.New(pgerr.InsufficientPrivilege, `must be superuser to change the options of server "%s"`, server.Name))
	}
	setOptions(server, n.Options)
	e.Put(server)
}

func setOptions(server *catalog.Server, changes []*pg.Node) {
	server.Options = rulesOf[server.Wrapper].server.change(server.Options, changes)
	if server.Wrapper == catalog.TrinoWrapper.OID && server.Options.Get("url") == "" {
		panic(pgerr.New(pgerr.InvalidParameterValue, `a server of the wrapper trino needs the option "url"`))
	}
}

// CheckDrop refuses to drop a server's user mappings with it, unless cascade allows that.
func CheckDrop(server *catalog.Server, cascade bool) {
	if len(server.Mappings) > 0 && !cascade {
		panic(pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop server %s because other objects depend on it", server.Name).
			Detail("It has user mappings.").Hint("Use DROP ... CASCADE to drop the dependent objects too."))
	}
}
