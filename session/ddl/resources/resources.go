// Package resources defines Greenplum's resource queues and resource groups, and puts
// roles in them. Only a superuser may. Package admission enforces their limits.
//
// This package is part of the engine's inside and has no stable API.
package resources

import (
	"slices"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// none stands for the built-in class in ALTER ROLE.
const none = "none"

// Run runs CREATE, ALTER or DROP.
func Run(e *object.Env, s *parse.ResourceStatement) {
	if !e.CurrentRole().Superuser {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to %s %ss", s.Verb, kindOf(s.IsGroup)))
	}
	switch s.Verb {
	case "create":
		create(e, s)
	case "alter":
		class := catalog.Clone(open(e, s.IsGroup, s.Name, storage.ShareUpdateExclusive))
		setOptions(e, class, s.Options)
		e.Put(class)
	default:
		drop(e, open(e, s.IsGroup, s.Name, storage.AccessExclusive))
	}
}

func kindOf(isGroup bool) catalog.Kind { return (&catalog.ResourceClass{IsGroup: isGroup}).Kind() }

func find(e *object.Env, isGroup bool, name string) *catalog.ResourceClass {
	for _, class := range e.Catalog().ResourceClasses(isGroup) {
		if class.Name == name {
			return class
		}
	}
	return nil
}

// open locks the named class, and returns it as it then is.
func open(e *object.Env, isGroup bool, name string, mode storage.LockMode) *catalog.ResourceClass {
	class := find(e, isGroup, name)
	if class != nil {
		pgerr.Check(e.Txn.LockTable(e.Ctx, class.OID, mode, storage.Wait))
		class = e.Catalog().ResourceClass(class.OID)
	}
	if class == nil {
		panic(pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, kindOf(isGroup), name))
	}
	return class
}

func create(e *object.Env, s *parse.ResourceStatement) {
	kind := kindOf(s.IsGroup)
	if s.Name == none {
		panic(pgerr.New(pgerr.ReservedName, `%s name "none" is reserved`, kind))
	}
	if find(e, s.IsGroup, s.Name) != nil {
		panic(pgerr.New(pgerr.DuplicateObject, `%s "%s" already exists`, kind, s.Name))
	}
	class := &catalog.ResourceClass{
		Header:  catalog.Header{OID: e.Store.NewOID(), Name: s.Name, Owner: catalog.BootstrapRole},
		IsGroup: s.IsGroup,
	}
	if s.IsGroup {
		class.Concurrency = new(defaultConcurrency)
	} else {
		class.Weight = catalog.Priorities["medium"]
	}
	setOptions(e, class, s.Options)
	switch {
	case s.IsGroup && class.Weight == 0:
		panic(pgerr.New(pgerr.SyntaxError, "must specify cpu_rate_limit"))
	case !s.IsGroup && class.Concurrency == nil && class.MaxCost == nil:
		panic(pgerr.New(pgerr.SyntaxError, `at least one threshold ("ACTIVE_STATEMENTS", "MAX_COST") must be specified`))
	}
	e.Create(class)
}

func drop(e *object.Env, class *catalog.ResourceClass) {
	if class.OID < catalog.FirstUserOID {
		panic(pgerr.New(pgerr.DependentObjectsStillExist, `cannot drop default %s "%s"`, class.Kind(), class.Name))
	}
	isMember := func(r *catalog.Role) bool { return r.ResourceQueue == class.OID || r.ResourceGroup == class.OID }
	if slices.ContainsFunc(catalog.All[*catalog.Role](e.Catalog()), isMember) {
		panic(pgerr.New(pgerr.DependentObjectsStillExist, `%s "%s" is used by at least one role`, class.Kind(), class.Name))
	}
	pgerr.Check(e.Txn.Drop(e.Ctx, class.OID))
}

// Assign applies the statement's RESOURCE clauses to a role.
func Assign(e *object.Env, role *catalog.Role) {
	if e.Clauses.CreatesExternalTables && !role.Superuser {
		e.Notify("WARNING", pgerr.New(pgerr.Warning, `CREATEEXTTABLE gives role "%s" no privilege`, role.Name).
			Hint("To let it create external tables, grant it pg_read_server_files or pg_write_server_files, which open the server's files too."))
	}
	given := e.Clauses.RoleResources
	if given == (parse.RoleResources{}) {
		return
	}
	if !e.CurrentRole().Superuser {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to put a role in a resource queue or group"))
	}
	oidOf := func(isGroup bool, name string) catalog.OID {
		if name == none {
			return 0
		}
		return open(e, isGroup, name, storage.AccessShare).OID
	}
	if given.Queue != "" {
		role.ResourceQueue = oidOf(false, given.Queue)
	}
	if given.Group != "" {
		role.ResourceGroup = oidOf(true, given.Group)
	}
	if role.ResourceGroup == catalog.AdminGroup && !role.Superuser {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "only superuser can be assigned to admin resgroup"))
	}
}
