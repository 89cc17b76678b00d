package remote

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/source/postgres"
	"github.com/gpgo/gpgo/source/postgres/conninfo"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Server returns a server of postgres_fdw, as a role reaches it.
func (e *Env) Server(server *catalog.Server, role catalog.OID) (*postgres.Remote, error) {
	c := e.Scope.Catalog
	roleName := c.Object(role).Head().Name
	mapping := server.MappingFor(role)
	if mapping == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, `user mapping not found for user "%s", server "%s"`, roleName, server.Name)
	}
	login := postgres.Login{
		Keywords:      map[string]string{"user": roleName, "application_name": "postgres_fdw"},
		NeedsPassword: !c.IsSuperuser(role) && isOn(mapping.Options, "password_required", true),
	}
	for _, option := range slices.Concat(server.Options, mapping.Options) {
		if slices.Contains(conninfo.Keys, option.Name) || slices.Contains(conninfo.TrustedKeys, option.Name) {
			login.Keywords[option.Name] = option.Value
		}
	}
	return &postgres.Remote{
		Session:         e.Postgres,
		Server:          server.Name,
		Mapping:         mapping.OID,
		Login:           login,
		Serializable:    e.Serializable,
		KeepsConnection: isOn(server.Options, "keep_connections", true),
		TempDir:         e.TempDir,
	}, nil
}

// Table returns the rows of a table of postgres_fdw. The role is zero for whoever runs the statement.
func (e *Env) Table(table *catalog.Table, role catalog.OID) *postgres.Table {
	server := catalog.Get[*catalog.Server](e.Scope.Catalog, table.Foreign.Server)
	// The first of a name counts, so these are the defaults.
	complete := *table
	complete.Foreign = &catalog.Foreign{Server: server.OID, Options: slices.Concat(table.Foreign.Options, server.Options,
		catalog.Options{{Name: "schema_name", Value: e.Scope.Object(table.Schema).Head().Name}})}
	return postgres.NewTable(e.Ctx, &complete, func() (*postgres.Remote, error) { return e.Server(server, cmp.Or(role, e.Role)) })
}

// Sink is Table for an INSERT.
func (e *Env) Sink(table *catalog.Table, role catalog.OID) (logical.RowSink, error) {
	server := catalog.Get[*catalog.Server](e.Scope.Catalog, table.Foreign.Server)
	if !isOn(slices.Concat(table.Foreign.Options, server.Options), "updatable", true) {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `foreign table "%s" does not allow inserts`, table.Name)
	}
	return e.Table(table, role), nil
}
