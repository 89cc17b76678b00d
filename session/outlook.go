package session

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
)

// outlook is who the session is and what it can name. It follows from the catalog
// and the settings, so it usually serves many transactions. It never changes.
type outlook struct {
	values *settings.Values
	// role is current_user. It is ownRole, unless the session acts as another.
	user, role, ownRole catalog.OID
	names               catalog.Scope
	context             planContext
}

// planContext is what decides the meaning of a statement's text.
type planContext struct {
	catalog    uint64
	settings   string
	role       catalog.OID
	tempSchema *catalog.Schema
	// seeded makes the order of random numbers matter.
	seeded bool
}

// outlook returns the session's present one. A transaction must be open.
func (s *Session) outlook() *outlook {
	c, values := s.txn.Catalog(), s.values()
	seeded := s.random.Seeded()
	if o := s.lastOutlook; o != nil && o.values == values && o.context.seeded == seeded && o.context.catalog == c.Version() && o.role == cmp.Or(s.actingAs, o.ownRole) {
		return o
	}
	o := &outlook{values: values, user: s.roleNamed(values.Get(settings.SessionAuthorization)), ownRole: s.currentRole(values)}
	o.role = cmp.Or(s.actingAs, o.ownRole)
	o.names = catalog.Scope{
		Catalog: c.Within(s.database.OID), System: system.Catalog(), Database: s.database, Path: slices.Clone(values.SearchPath), TempSchema: s.tempSchema,
	}
	o.names.MayUse = func(schema *catalog.Schema) bool {
		// Sessions that share a role do not share their temporary objects.
		if o.names.IsOfOtherSession(schema) {
			return c.IsSuperuser(o.role)
		}
		return c.Require(o.role, schema, catalog.PrivUsage, nil) == nil
	}
	if database := catalog.Get[*catalog.Database](c, s.database.OID); database != nil {
		o.names.Database = database
	}
	if at := slices.Index(o.names.Path, "$user"); at >= 0 && c.Object(o.role) != nil {
		o.names.Path[at] = c.Object(o.role).Head().Name
	}
	o.context = planContext{c.Version(), values.PlanKey, o.role, o.names.Schema(catalog.TempSchemaAlias), seeded}
	s.lastOutlook = o
	return o
}

// currentRole returns the role whose privileges count under the given settings.
func (s *Session) currentRole(values *settings.Values) catalog.OID {
	if name := values.Get(settings.Role); name != "none" {
		return s.roleNamed(name)
	}
	return s.roleNamed(values.Get(settings.SessionAuthorization))
}
