package frame

import (
	"slices"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
)

// sessionContext is who the session is and what it can name. It follows from the catalog
// and the settings, so it usually serves many transactions. It never changes.
type sessionContext struct {
	settings *settings.Values
	// user is session_user.
	user catalog.OID
	// role is current_user. It is actingAs, unless that is zero.
	role, actingAs catalog.OID
	names          catalog.Scope
	planContext    PlanContext
}

// PlanContext is what decides the meaning of a statement's text. A plan holds while it stays equal.
type PlanContext struct {
	catalog    uint64
	settings   string
	role       catalog.OID
	tempSchema *catalog.Schema
	// seeded makes the order of random numbers matter.
	seeded      bool
	transitions transitionContext
}

// PlanContext returns the context in which a statement would be planned now.
func (f *Frame) PlanContext() PlanContext {
	context := f.sessionContext().planContext
	context.transitions = f.transitionContext()
	return context
}

// TempSchema returns the session's temporary schema, or nil if it has made none.
func (f *Frame) TempSchema() *catalog.Schema { return f.PlanContext().tempSchema }

// sessionContext returns the session's last context if that still holds, and else a new one.
func (f *Frame) sessionContext() *sessionContext {
	cat := f.txn.Catalog()
	values := f.Settings()
	seeded := f.backend.random.Seeded()
	holds := func(last *sessionContext) bool {
		return last != nil && last.settings == values && last.actingAs == f.settings.ActingAs() &&
			last.planContext.catalog == cat.Version() && last.planContext.seeded == seeded
	}
	if own := f.lastContext; own != nil && holds(own.sessionContext) {
		return own.sessionContext
	}
	if last := f.backend.lastContext.Load(); holds(last) {
		return last
	}
	c := &sessionContext{
		settings: values,
		user:     f.settings.SessionUser(values),
		role:     f.settings.CurrentRole(values),
		actingAs: f.settings.ActingAs(),
	}
	c.initNames(f.backend, cat)
	c.planContext = PlanContext{
		catalog:    cat.Version(),
		settings:   values.PlanKey,
		role:       c.role,
		tempSchema: c.names.Schema(catalog.TempSchemaAlias),
		seeded:     seeded,
	}
	f.backend.lastContext.Store(c)
	return c
}

func (c *sessionContext) initNames(b *Backend, cat *catalog.Catalog) {
	c.names = catalog.Scope{
		Catalog:     cat.Within(b.Database.OID),
		System:      system.Catalog(),
		Database:    b.Database,
		Path:        slices.Clone(c.settings.SearchPath),
		TempSchema:  b.TempSchema,
		SecuredRole: c.role,
		Replica:     c.settings.Replica,
	}
	c.names.MayUse = func(schema *catalog.Schema) bool {
		// Sessions that share a role do not share their temporary objects.
		if c.names.IsOfOtherSession(schema) {
			return cat.IsSuperuser(c.role)
		}
		return cat.Require(c.role, schema, catalog.PrivUsage, nil) == nil
	}
	// The database may have been altered since the session connected.
	if database := catalog.Get[*catalog.Database](cat, b.Database.OID); database != nil {
		c.names.Database = database
	}
	role := cat.Object(c.role)
	if at := slices.Index(c.names.Path, "$user"); at >= 0 && role != nil {
		c.names.Path[at] = role.Head().Name
	}
}
