package functions

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Every role may use the languages, which are built in. These statements come in old dumps.

func requireLanguage(e *object.Env, name *pg.Node) {
	language := name.GetString_().GetSval()
	if language != "sql" && language != catalog.LanguagePLpgSQL.String() {
		panic(pgerr.New(pgerr.UndefinedObject, `language "%s" does not exist`, language))
	}
	if !e.Catalog().IsSuperuser(e.Role) {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "must be owner of language %s", language))
	}
}

// AlterLanguageOwner runs ALTER LANGUAGE ... OWNER TO.
func AlterLanguageOwner(e *object.Env, n *pg.AlterOwnerStmt) {
	requireLanguage(e, n.Object)
	if e.RoleOf(n.Newowner).OID != catalog.BootstrapRole {
		e.Notice(pgerr.SuccessfulCompletion, `language "%s" is built in, and keeps its owner`, n.Object.GetString_().GetSval())
	}
}

// GrantLanguage runs GRANT ... ON LANGUAGE, which gives what every role has.
func GrantLanguage(e *object.Env, n *pg.GrantStmt) {
	if !n.IsGrant || n.GrantOption {
		panic(pgerr.Unsupported("REVOKE or a grant option on a language"))
	}
	for _, name := range n.Objects {
		requireLanguage(e, name)
	}
	for _, p := range n.Privileges {
		if name := p.GetAccessPriv().PrivName; name != "usage" {
			panic(pgerr.New(pgerr.InvalidGrantOperation, "invalid privilege type %s for language", strings.ToUpper(name)))
		}
	}
	for _, grantee := range n.Grantees {
		if spec := grantee.GetRoleSpec(); spec.Roletype != pg.RoleSpecType_ROLESPEC_PUBLIC {
			e.RoleOf(spec)
		}
	}
}
