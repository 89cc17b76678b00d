package catalog

import "cmp"

// ResourceClass is one of Greenplum's resource queues or resource groups: limits that some roles share.
type ResourceClass struct {
	Header
	// IsGroup says that it counts transactions. A queue counts statements, and exempts superusers.
	IsGroup bool `json:"-"`
	// Concurrency is how many may run at once, if there is a limit.
	Concurrency *int `json:"concurrency,omitempty"`
	// Weight is a group's CPU_RATE_LIMIT, or that of a queue's PRIORITY.
	Weight int `json:"weight"`
	// MemoryBytes is a queue's limit, and MemoryPercent a group's. Zero is none.
	MemoryBytes   int64 `json:"memory_bytes,omitempty"`
	MemoryPercent int   `json:"memory_percent,omitempty"`

	// MaxCost bounds the cost of a queue's running statements together. With CostOvercommit,
	// a costlier one runs alone and is not refused. One that costs less than MinCost never waits.
	MaxCost        *float64 `json:"max_cost,omitempty"`
	CostOvercommit bool     `json:"cost_overcommit,omitempty"`
	MinCost        float64  `json:"min_cost,omitempty"`
}

// Kind implements Object.
func (r *ResourceClass) Kind() Kind {
	if r.IsGroup {
		return KindResourceGroup
	}
	return KindResourceQueue
}

// Priorities has the weight of each PRIORITY of a queue, as in Greenplum.
var Priorities = map[string]int{"min": 100, "low": 200, "medium": 500, "high": 1000, "max": 1_000_000}

// The built-in classes have Greenplum's OIDs.
const (
	DefaultQueue OID = 6055
	DefaultGroup OID = 6437
	AdminGroup   OID = 6438
)

// builtinClasses limit nothing. A catalog holds one only once it has been altered.
var builtinClasses = []*ResourceClass{
	{Header: Header{OID: DefaultQueue, Name: "pg_default", Owner: BootstrapRole}, Weight: Priorities["medium"]},
	{Header: Header{OID: DefaultGroup, Name: "default_group", Owner: BootstrapRole}, IsGroup: true, Weight: 30},
	{Header: Header{OID: AdminGroup, Name: "admin_group", Owner: BootstrapRole}, IsGroup: true, Weight: 30},
}

// ResourceClass returns a queue or a group, or nil.
func (c *Catalog) ResourceClass(oid OID) *ResourceClass {
	if class := Get[*ResourceClass](c, oid); class != nil {
		return class
	}
	for _, class := range builtinClasses {
		if class.OID == oid {
			return class
		}
	}
	return nil
}

// ResourceClasses returns all queues, or all groups, with the built-in ones first.
func (c *Catalog) ResourceClasses(groups bool) (classes []*ResourceClass) {
	for _, class := range builtinClasses {
		if class.IsGroup == groups {
			classes = append(classes, c.ResourceClass(class.OID))
		}
	}
	for _, class := range All[*ResourceClass](c) {
		if class.IsGroup == groups && class.OID >= FirstUserOID {
			classes = append(classes, class)
		}
	}
	return classes
}

// Group returns the resource group that the role is in.
func (r *Role) Group() OID {
	if r.Superuser {
		return cmp.Or(r.ResourceGroup, AdminGroup)
	}
	return cmp.Or(r.ResourceGroup, DefaultGroup)
}

// Queue returns the resource queue that the role is in.
func (r *Role) Queue() OID { return cmp.Or(r.ResourceQueue, DefaultQueue) }

// ResourceClassesOf returns the classes that limit a role. A superuser has no queue.
func (c *Catalog) ResourceClassesOf(oid OID) (group, queue *ResourceClass) {
	role := Get[*Role](c, oid)
	if role == nil {
		role = &Role{} // it has been dropped, or is not yet committed
	}
	if !role.Superuser {
		queue = c.ResourceClass(role.Queue())
	}
	return c.ResourceClass(role.Group()), queue
}
