package guard

import (
	"context"

	"github.com/gpgo/gpgo/lake"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Publish publishes a table now. It is for the table's owner, who must be able to write files.
func (g *Guard) Publish(ctx context.Context, oid catalog.OID, takeOver bool) (lake.Version, error) {
	c, role := g.catalog(), g.session.Role
	table := c.Table(oid)
	switch {
	case c.Object(oid) == nil:
		return lake.Version{}, pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", oid)
	case table == nil:
		return lake.Version{}, pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or a materialized view`, c.Object(oid).Head().Name)
	case !c.ActsAs(role, table.Owner):
		return lake.Version{}, pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", table.Kind(), table.Name)
	}
	if err := c.RequireRole(role, catalog.WriteServerFiles, "publish a table"); err != nil {
		return lake.Version{}, err
	}
	if g.session.Txn.HasChanged(table) {
		g.session.Notify(pgerr.New(pgerr.SuccessfulCompletion, `this transaction's changes to "%s" are not published, since they are not committed`, table.Name))
	}
	return g.session.Publisher.Publish(ctx, oid, takeOver)
}

// PublishingStatus describes a published table that the role owns or may read.
func (g *Guard) PublishingStatus(oid catalog.OID) (_ lake.Status, allowed bool) {
	c, role := g.catalog(), g.session.Role
	table := c.Table(oid)
	if table == nil || !table.IsPublished() {
		return lake.Status{}, false
	}
	if !c.ActsAs(role, table.Owner) && !c.ActsAs(role, catalog.ReadAllStats) && c.Require(role, table, catalog.PrivSelect, nil) != nil {
		return lake.Status{}, false
	}
	return g.session.Publisher.Status(oid), true
}
