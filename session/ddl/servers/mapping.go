package servers

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// mappingEdit is a clone of a server, and the role whose mapping is to change.
type mappingEdit struct {
	server   *catalog.Server
	role     catalog.OID
	roleName string
}

// editMapping lets a server's owner change any mapping, and a role with USAGE its own. It returns nil if missingOK has let the server be missing.
func editMapping(e *object.Env, server string, user *pg.RoleSpec, missingOK bool) *mappingEdit {
	edit := &mappingEdit{role: catalog.Public, roleName: "public"}
	if user.Roletype != pg.RoleSpecType_ROLESPEC_PUBLIC {
		role := e.RoleOf(user)
		edit.role, edit.roleName = role.OID, role.Name
	}
	ref := object.NamedRef(pg.ObjectType_OBJECT_FOREIGN_SERVER, server)
	ref.MissingOK = missingOK
	o := e.Open(ref, storage.ShareUpdateExclusive, func(o catalog.Object) {
		if edit.role == e.Role && !e.Catalog().ActsAs(e.Role, o.Head().Owner) {
			e.Require(o, catalog.PrivUsage)
		} else {
			e.MustOwn(o)
		}
	})
	if o == nil {
		return nil
	}
	edit.server = catalog.Clone(o.(*catalog.Server))
	return edit
}

func (m *mappingEdit) errMissing() *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `user mapping for "%s" does not exist for server "%s"`, m.roleName, m.server.Name)
}

func (m *mappingEdit) setOptions(e *object.Env, changes []*pg.Node) {
	mapping := m.server.Mapping(m.role)
	mapping.Options = rulesOf[m.server.Wrapper].mapping.change(mapping.Options, changes)
	if e.CurrentRole().Superuser {
		return
	}
	// These lend a role the server's own identity, so no other role may change a mapping that has them.
	if required, ok := settings.ParseBool(mapping.Options.Get("password_required")); ok && !required {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "password_required=false is superuser-only"))
	}
	if mapping.Options.Index("sslcert") >= 0 || mapping.Options.Index("sslkey") >= 0 {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "sslcert and sslkey are superuser-only"))
	}
}

// CreateMapping runs CREATE USER MAPPING.
func CreateMapping(e *object.Env, n *pg.CreateUserMappingStmt) {
	m := editMapping(e, n.Servername, n.User, false)
	if m.server.Mapping(m.role) != nil {
		err := pgerr.New(pgerr.DuplicateObject, `user mapping for "%s" already exists for server "%s"`, m.roleName, m.server.Name)
		if !n.IfNotExists {
			panic(err)
		}
		e.Notice(err.Code, "%s, skipping", err.Message)
		return
	}
	m.server.Mappings = append(m.server.Mappings, catalog.UserMapping{OID: e.Store.NewOID(), Role: m.role})
	m.setOptions(e, n.Options)
	e.Put(m.server)
}

// AlterMapping runs ALTER USER MAPPING.
func AlterMapping(e *object.Env, n *pg.AlterUserMappingStmt) {
	m := editMapping(e, n.Servername, n.User, false)
	if m.server.Mapping(m.role) == nil {
		panic(m.errMissing())
	}
	m.setOptions(e, n.Options)
	e.Put(m.server)
}

// DropMapping runs DROP USER MAPPING.
func DropMapping(e *object.Env, n *pg.DropUserMappingStmt) {
	switch m := editMapping(e, n.Servername, n.User, n.MissingOk); {
	case m == nil:
	case m.server.Mapping(m.role) != nil:
		m.server.RemoveMapping(m.role)
		e.Put(m.server)
	case n.MissingOk:
		e.Notice(pgerr.SuccessfulCompletion, "%s, skipping", m.errMissing().Message)
	default:
		panic(m.errMissing())
	}
}
