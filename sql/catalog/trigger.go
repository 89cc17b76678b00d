package catalog

import (
	"cmp"
	"slices"
)

// Trigger calls a function when a table or a view is changed.
type Trigger struct {
	Header
	Table OID `json:"table"`
	// Function is zero if the trigger calls a built-in one, which is SuppressRedundantUpdates unless Builtin names another.
	Function OID           `json:"function,omitempty"`
	Builtin  string        `json:"builtin,omitempty"`
	Args     []string      `json:"args,omitempty"`
	Timing   TriggerTiming `json:"timing"`
	Events   Event         `json:"events"`
	// ForEachRow is unset in a statement's trigger.
	ForEachRow bool `json:"for_each_row,omitempty"`
	// Columns are those of UPDATE OF.
	Columns []ColumnID `json:"columns,omitempty"`
	When    *Expr      `json:"when,omitempty"`
	// OldTable and NewTable name the transition tables.
	OldTable string      `json:"old_table,omitempty"`
	NewTable string      `json:"new_table,omitempty"`
	Mode     TriggerMode `json:"mode"`
	// Constraint says when a constraint trigger fires. RefTable is its FROM clause.
	Constraint OID `json:"constraint,omitempty"`
	RefTable   OID `json:"ref_table,omitempty"`
}

// Kind implements Object.
func (*Trigger) Kind() Kind { return KindTrigger }

// The built-in functions that a trigger can call.
const (
	SuppressRedundantUpdates = "suppress_redundant_updates_trigger"
	UpdateVector             = "tsvector_update_trigger"
	UpdateVectorByColumn     = "tsvector_update_trigger_column"
)

// TriggerTiming is when a trigger fires, as in pg_trigger.tgtype.
type TriggerTiming uint8

// The timings.
const (
	After     TriggerTiming = 0
	Before    TriggerTiming = 2
	InsteadOf TriggerTiming = 64
)

func (t TriggerTiming) String() string {
	switch t {
	case Before:
		return "BEFORE"
	case InsteadOf:
		return "INSTEAD OF"
	default:
		return "AFTER"
	}
}

// Event is a kind of change, or a set of them, as in pg_trigger.tgtype.
type Event uint8

// The events.
const (
	OnInsert Event = 4 << iota
	OnDelete
	OnUpdate
	OnTruncate
)

// Verb returns the statement that causes a single event.
func (e Event) Verb() string {
	switch e {
	case OnInsert:
		return "INSERT"
	case OnDelete:
		return "DELETE"
	case OnUpdate:
		return "UPDATE"
	default:
		return "TRUNCATE"
	}
}

// TriggerMode is pg_trigger.tgenabled.
type TriggerMode byte

// The modes, which say under which session_replication_role a trigger fires.
const (
	FiresOnOrigin  TriggerMode = 'O'
	FiresOnReplica TriggerMode = 'R'
	FiresAlways    TriggerMode = 'A'
	FiresNever     TriggerMode = 'D'
)

// Fires reports whether the trigger is enabled, in a session that is a replica's or is not.
func (t *Trigger) Fires(replica bool) bool {
	return t.Mode == FiresAlways || t.Mode == FiresOnOrigin && !replica || t.Mode == FiresOnReplica && replica
}

// HasTransitionTables reports whether the trigger has a REFERENCING clause.
func (t *Trigger) HasTransitionTables() bool { return t.OldTable != "" || t.NewTable != "" }

// TriggersOf returns a relation's triggers in the order in which they fire, which is that of their names.
func TriggersOf(c *Catalog, relation OID) []*Trigger {
	triggers := slices.DeleteFunc(Dependents[*Trigger](c, relation), func(t *Trigger) bool { return t.Table != relation })
	slices.SortFunc(triggers, func(a, b *Trigger) int { return cmp.Compare(a.Name, b.Name) })
	return triggers
}

// InsteadEvents returns the changes of a view that its INSTEAD OF triggers carry out.
func InsteadEvents(c *Catalog, view OID) (events Event) {
	for _, t := range TriggersOf(c, view) {
		if t.Timing == InsteadOf {
			events |= t.Events
		}
	}
	return events
}
