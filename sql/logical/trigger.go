package logical

import "github.com/gpgo/gpgo/sql/catalog"

// Trigger is an enabled trigger of a Target.
type Trigger struct {
	Def *catalog.Trigger
	// Constraint is set for a constraint trigger.
	Constraint *catalog.Constraint
	// When reads the target's OldRow and Row. Nil is true.
	When Expr
	// Columns are those of UPDATE OF, and those that they are generated from.
	Columns []catalog.ColumnID
	// SelfContained says that the trigger only computes with its rows, and so cannot tell when they are written.
	SelfContained bool
}

// Is reports whether the trigger has a timing and a level, and fires on any of some events.
func (t *Trigger) Is(timing catalog.TriggerTiming, forEachRow bool, events catalog.Event) bool {
	return t.Def.Timing == timing && t.Def.ForEachRow == forEachRow && t.Def.Events&events != 0
}

// Event returns what triggers call an Insert, an Update or a Delete.
func (c Command) Event() catalog.Event {
	return [...]catalog.Event{Insert: catalog.OnInsert, Update: catalog.OnUpdate, Delete: catalog.OnDelete}[c]
}

// InterleavesTriggers reports whether triggers that may have effects run between the rows of the node's input.
func (n *Modify) InterleavesTriggers() bool {
	if n.Target == nil {
		return false
	}
	for _, t := range n.Target.AllTriggers() {
		if !t.SelfContained && (t.Is(catalog.Before, true, n.Events) || t.Is(catalog.InsteadOf, true, n.Events)) {
			return true
		}
	}
	return false
}
