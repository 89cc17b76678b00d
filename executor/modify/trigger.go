package modify

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// triggers are a table's, as one statement or one foreign key's action fires them. They run BEFORE and
// INSTEAD OF triggers at once, and queue events for AFTER triggers. They belong to one goroutine.
type triggers struct {
	target   *logical.Target
	list     []*trigger
	assigned []catalog.ColumnID
	// host runs the triggers that fire at once.
	host  TriggerHost
	queue *eventQueue

	oldRows, newRows rowEncoder
	// decoded has the one row that a WHEN is asked about, and decodedSides its sides.
	decoded      rowChange
	decodedSides *vector.Batch
}

// trigger is one that fires on a single event.
type trigger struct {
	*logical.Trigger
	event catalog.Event
	when  *eval.Expr
	// function is opened by its first call.
	function TriggerFunction
}

// newTriggers returns those that fire on some events, given the columns that an update sets, or nil if there is none.
func newTriggers(s *Statement, c *eval.Context, target *logical.Target, events catalog.Event, assigned []catalog.ColumnID) *triggers {
	isAssigned := func(id catalog.ColumnID) bool { return slices.Contains(assigned, id) }
	var list []*trigger
	for i := range target.Triggers {
		bound := &target.Triggers[i]
		for _, event := range []catalog.Event{catalog.OnInsert, catalog.OnUpdate, catalog.OnDelete, catalog.OnTruncate} {
			missesColumns := event == catalog.OnUpdate && bound.Columns != nil && !slices.ContainsFunc(bound.Columns, isAssigned)
			if bound.Def.Events&events&event == 0 || missesColumns {
				continue
			}
			t := &trigger{Trigger: bound, event: event}
			if bound.When != nil && bound.Def.ForEachRow {
				t.when = eval.Compile(c, bound.When, slices.Concat(target.OldRow, target.Row))
			} else if bound.When != nil {
				t.when = eval.Compile(c, bound.When, nil)
			}
			list = append(list, t)
		}
	}
	if list == nil {
		return nil
	}
	encoder := rowEncoder{columns: target.Table.Columns}
	return &triggers{
		target:   target,
		list:     list,
		assigned: assigned,
		host:     c.Env.(TriggerHost),
		queue:    &s.events,
		oldRows:  encoder,
		newRows:  encoder,
	}
}

func (t *trigger) is(timing catalog.TriggerTiming, forEachRow bool, event catalog.Event) bool {
	return t.event == event && t.Is(timing, forEachRow, event)
}

// holds reports whether the trigger's WHEN is true of a batch's only row.
func (t *trigger) holds(row *vector.Batch) (bool, error) {
	if t.when == nil {
		return true, nil
	}
	passed, err := t.when.Select(row)
	return len(passed) > 0, err
}

// has reports whether any trigger passes a test. Like its callers, it takes nil for no triggers.
func (ts *triggers) has(test func(*trigger) bool) bool {
	return ts != nil && slices.ContainsFunc(ts.list, test)
}

// seesRows reports whether the rows of an event concern any trigger.
func (ts *triggers) seesRows(event catalog.Event) bool {
	return ts.has(func(t *trigger) bool { return t.event == event && (t.Def.ForEachRow || t.Def.HasTransitionTables()) })
}

// capturesRows reports whether a trigger has transition tables of an event.
func (ts *triggers) capturesRows(event catalog.Event) bool {
	return ts.has(func(t *trigger) bool { return t.event == event && t.Def.HasTransitionTables() })
}

// precedesRows reports whether a trigger may change or skip the rows of an event.
func (ts *triggers) precedesRows(event catalog.Event) bool {
	return ts.has(func(t *trigger) bool { return t.event == event && t.precedesRows() })
}

func (t *trigger) precedesRows() bool { return t.Def.ForEachRow && t.Def.Timing != catalog.After }

func (ts *triggers) call(ctx context.Context, t *trigger, row TriggerRow) (types.Value, error) {
	if ctx.Err() != nil {
		return types.Null, context.Cause(ctx)
	}
	if t.function == nil {
		call := TriggerCall{Trigger: t.Def, Relation: ts.target.Relation(), Event: t.event, Assigned: ts.assigned}
		t.function = call.open(ctx, ts.host.OpenTrigger)
	}
	return t.function(row)
}

// statementEvents are in the order in which their BEFORE triggers fire. AFTER triggers fire in reverse.
var statementEvents = []catalog.Event{catalog.OnInsert, catalog.OnUpdate, catalog.OnDelete}

// beginStatement fires the BEFORE STATEMENT triggers, unless another part of the statement has.
func (ts *triggers) beginStatement(ctx context.Context) error {
	for _, event := range statementEvents {
		concerns := func(t *trigger) bool { return t.is(catalog.Before, false, event) }
		if !ts.has(concerns) || !ts.queue.begin(ts.target, event) {
			continue
		}
		if err := ts.fireStatement(ctx, catalog.Before, event); err != nil {
			return err
		}
	}
	return nil
}

func (ts *triggers) fireStatement(ctx context.Context, timing catalog.TriggerTiming, event catalog.Event) error {
	return ts.eachOfStatement(timing, event, func(t *trigger) error {
		_, err := ts.call(ctx, t, noRow)
		return err
	})
}

// endStatement queues the AFTER STATEMENT triggers, behind all the events so far.
func (ts *triggers) endStatement() error {
	if ts == nil {
		return nil
	}
	for _, event := range slices.Backward(statementEvents) {
		err := ts.eachOfStatement(catalog.After, event, func(t *trigger) error {
			return ts.queue.add(ts.queue.firingOf(ts.target, t), noRow)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachOfStatement visits the statement's triggers whose WHEN holds.
func (ts *triggers) eachOfStatement(timing catalog.TriggerTiming, event catalog.Event, visit func(*trigger) error) error {
	for _, t := range ts.list {
		if !t.is(timing, false, event) {
			continue
		}
		holds, err := t.holds(&vector.Batch{Rows: 1})
		if err == nil && holds {
			err = visit(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// FireTruncate runs a table's triggers before or after TRUNCATE.
func FireTruncate(c *eval.Context, target *logical.Target, timing catalog.TriggerTiming) error {
	if ts := newTriggers(new(Statement), c, target, catalog.OnTruncate, nil); ts != nil {
		return ts.fireStatement(c.Ctx, timing, catalog.OnTruncate)
	}
	return nil
}
