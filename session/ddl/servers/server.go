package servers

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/files"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Create runs CREATE SERVER.
func Create(e *object.Env, n *pg.CreateForeignServerStmt) {
	switch {
	case n.Fdwname != catalog.S3Wrapper.Name:
		panic(pgerr.Unsupported(`foreign-data wrapper "%s"`, n.Fdwname).Hint("The wrapper s3 holds credentials. Files need no server."))
	case !e.CurrentRole().Superuser:
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied for foreign-data wrapper %s", n.Fdwname))
	case n.Servertype != "" || n.Version != "":
		panic(pgerr.Unsupported("a server's TYPE or VERSION"))
	case n.Servername == catalog.ExternalServer.Name:
		panic(pgerr.New(pgerr.DuplicateObject, `server "%s" already exists`, n.Servername))
	}
	server := &catalog.Server{
		Header:  catalog.Header{OID: e.Store.NewOID(), Database: e.Scope().Database.OID, Name: n.Servername, Owner: e.Role},
		Wrapper: catalog.S3Wrapper.OID,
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
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied for foreign-data wrapper %s", catalog.S3Wrapper.Name))
	}
	setOptions(server, n.Options)
	e.Put(server)
}

func setOptions(server *catalog.Server, changes []*pg.Node) {
	server.Options = checked(object.ChangeOptions(server.Options, changes), files.S3ServerOptions)
	if scope := server.Options.Get("scope"); scope != "" && !strings.HasPrefix(scope, "s3://") {
		panic(pgerr.New(pgerr.InvalidParameterValue, "the scope of a server must start with s3://"))
	}
	if strings.Contains(server.Options.Get("endpoint"), "@") {
		panic(pgerr.New(pgerr.InvalidParameterValue, "an endpoint cannot hold keys").Hint("Give them in a user mapping."))
	}
}

func checked(options catalog.Options, known []string) catalog.Options {
	for _, option := range options {
		if !slices.Contains(known, option.Name) {
			panic(pgerr.New(pgerr.FdwInvalidOptionName, `invalid option "%s"`, option.Name).
				Hint("Valid options in this context are: %s", strings.Join(known, ", ")))
		}
	}
	return options
}

// CheckDrop refuses to drop a server's user mappings with it, unless cascade allows that.
func CheckDrop(server *catalog.Server, cascade bool) {
	if len(server.Mappings) > 0 && !cascade {
		panic(pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop server %s because other objects depend on it", server.Name).
			Detail("It has user mappings.").Hint("Use DROP ... CASCADE to drop the dependent objects too."))
	}
}
