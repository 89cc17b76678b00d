package modify

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// eventQueue has the calls of AFTER triggers that wait for a statement's end, and their transition
// tables. Any goroutine may add to it. The one that finishes the statement fires them.
type eventQueue struct {
	txn    *storage.Txn
	memory *memory.Budget
	// host is the statement's own.
	host TriggerHost

	mu sync.Mutex
	// log has a row for each event, and is nil until the first.
	log     *eventLog
	firings []*firing
	// open has the sets that take further changes, and sets has all.
	open map[changeKey]*changeSet
	sets []*changeSet

	// fired counts the events that have been dealt with, and classified those of which it is known whether they are deferred.
	fired, classified int
}

type changeKey struct {
	table catalog.OID
	event catalog.Event
}

// changeSet is a table's changes of one kind, whichever parts of the statement make them. Its statement triggers
// fire once. It is closed when a trigger has seen its transition tables: any later cascade begins another.
type changeSet struct {
	key      changeKey
	begun    bool
	old, new *RowLog
	firings  []*firing
}

// firing is what the events of one trigger in one changeSet share.
type firing struct {
	call       TriggerCall
	constraint *catalog.Constraint
	set        *changeSet
	// number is its place in the queue's firings, and last that of its latest event in the log.
	number, last int
	deferred     bool
	function     TriggerFunction
}

// prepare readies the queue for an operator's events. All of a statement's operators say the same.
func (q *eventQueue) prepare(env Env) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.txn == nil {
		q.txn = env.Statement.snapshot.Txn()
		q.memory = env.Memory
		q.host, _ = env.Eval.Env.(TriggerHost)
	}
}

// setOf returns the open set of a table's changes. The caller holds mu.
func (q *eventQueue) setOf(target *logical.Target, event catalog.Event) *changeSet {
	key := changeKey{target.Table.OID, event}
	if set := q.open[key]; set != nil {
		return set
	}
	set := &changeSet{key: key}
	for i := range target.Triggers {
		def := target.Triggers[i].Def
		if def.Events == event && def.OldTable != "" && set.old == nil {
			set.old = NewRowLog(q.memory, q.txn.SpillDir())
		}
		if def.Events == event && def.NewTable != "" && set.new == nil {
			set.new = NewRowLog(q.memory, q.txn.SpillDir())
		}
	}
	lazymap.Set(&q.open, key, set)
	q.sets = append(q.sets, set)
	return set
}

// begin reports whether this is the first of a set's changes.
func (q *eventQueue) begin(target *logical.Target, event catalog.Event) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	set := q.setOf(target, event)
	first := !set.begun
	set.begun = true
	return first
}

// capture adds changed rows to any transition tables.
func (q *eventQueue) capture(target *logical.Target, c rowChange) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	set := q.setOf(target, c.event)
	if set.old != nil {
		if err := set.old.add(c.old); err != nil {
			return err
		}
	}
	if set.new != nil {
		return set.new.add(c.new)
	}
	return nil
}

func (q *eventQueue) firingOf(target *logical.Target, t *trigger) *firing {
	q.mu.Lock()
	defer q.mu.Unlock()
	set := q.setOf(target, t.event)
	if at := slices.IndexFunc(set.firings, func(f *firing) bool { return f.call.Trigger == t.Def }); at >= 0 {
		return set.firings[at]
	}
	f := &firing{
		call:       TriggerCall{Trigger: t.Def, Relation: target.Relation(), Event: t.event},
		constraint: t.Constraint,
		set:        set,
		number:     len(q.firings),
	}
	if t.Def.HasTransitionTables() {
		f.call.Old, f.call.New = set.old, set.new
	}
	set.firings = append(set.firings, f)
	q.firings = append(q.firings, f)
	return f
}

func (q *eventQueue) add(f *firing, row TriggerRow) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.log == nil {
		q.log = &eventLog{reader: NewRowLog(q.memory, q.txn.SpillDir()).Reader()}
	}
	f.last = q.log.len()
	return q.log.add(event{f.number, row})
}

// len returns the number of events that have ever been added.
func (q *eventQueue) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.log == nil {
		return 0
	}
	return q.log.len()
}

// fireNext deals with the first event that waits.
func (q *eventQueue) fireNext(ctx context.Context) error {
	if q.fired == q.classified {
		if err := q.deferEvents(); err != nil {
			return err
		}
	}
	place := q.fired
	q.fired++
	e, err := q.log.at(place)
	if err != nil {
		return err
	}
	f := q.firings[e.firing]
	// A statement's trigger that was queued again waits for the rows that came since.
	superseded := !f.call.Trigger.ForEachRow && place != f.last
	if superseded || f.deferred {
		return nil
	}
	if f.call.Trigger.HasTransitionTables() && q.open[f.set.key] == f.set {
		delete(q.open, f.set.key)
	}
	if f.function == nil {
		f.function = f.call.open(ctx, q.host.OpenTrigger)
	}
	_, err = f.function(e.row)
	return err
}

// deferEvents hands the transaction those of the waiting events whose constraints are deferred now.
func (q *eventQueue) deferEvents() error {
	from := q.classified
	q.classified = q.log.len()
	var constraints []*catalog.Constraint
	for _, f := range q.firings {
		f.deferred = f.constraint != nil && q.txn.IsDeferred(f.constraint)
		if f.deferred && f.last >= from && !slices.Contains(constraints, f.constraint) {
			constraints = append(constraints, f.constraint)
		}
	}
	if constraints == nil {
		return nil
	}

	reader, open := q.host.Deferral()
	kept := &eventLog{reader: reader}
	d := &deferredEvents{reader: reader, open: open, from: kept.len()}
	for _, f := range q.firings {
		d.calls = append(d.calls, f.call)
	}
	for place := from; place < q.classified; place++ {
		e, err := q.log.at(place)
		if err == nil && q.firings[e.firing].deferred {
			err = kept.add(e)
		}
		if err != nil {
			return err
		}
	}
	d.to = kept.len()
	q.txn.DeferTogether(constraints, d.fire)
	return nil
}

func (q *eventQueue) close() (err error) {
	if q.log != nil {
		err = q.log.reader.log.Close()
	}
	for _, set := range q.sets {
		err = errors.Join(err, set.old.Close(), set.new.Close())
	}
	return err
}

// deferredEvents are one statement's part of its transaction's log.
type deferredEvents struct {
	reader   *LogReader
	from, to int
	// calls has one for each of the statement's firings.
	calls []TriggerCall
	open  TriggerOpener
}

// fire runs the events of some constraints, in the order in which they were queued.
func (d *deferredEvents) fire(ctx context.Context, due []catalog.OID) error {
	log := eventLog{reader: d.reader}
	functions := make([]TriggerFunction, len(d.calls))
	for place := d.from; place < d.to; place++ {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		e, err := log.at(place)
		if err != nil {
			return err
		}
		call := d.calls[e.firing]
		if !slices.Contains(due, call.Trigger.Constraint) {
			continue
		}
		if functions[e.firing] == nil {
			functions[e.firing] = call.open(ctx, d.open)
		}
		if _, err := functions[e.firing](e.row); err != nil {
			return err
		}
	}
	return nil
}

// event is one call of an AFTER trigger.
type event struct {
	firing int
	row    TriggerRow
}

// eventLog keeps events in the RowLog of a reader.
type eventLog struct {
	reader *LogReader
	// adding is the room for one event.
	adding *vector.Batch
}

func (l *eventLog) len() int { return l.reader.log.Len() }

func (l *eventLog) add(e event) error {
	if l.adding == nil {
		l.adding = &vector.Batch{Columns: sliceutil.Map([]types.T{types.Int8, types.Bytea, types.Bytea, types.Int8}, vector.New)}
	}
	l.adding.Clear()
	l.adding.Columns[0].AppendValue(types.IntValue(int64(e.firing)))
	l.adding.Columns[1].AppendValue(e.row.Old)
	l.adding.Columns[2].AppendValue(e.row.New)
	l.adding.Columns[3].AppendValue(e.row.ID)
	l.adding.Rows = 1
	return l.reader.log.add(l.adding)
}

// at returns an event whose rows last until another is read.
func (l *eventLog) at(place int) (event, error) {
	b, row, err := l.reader.seek(place)
	if err != nil {
		return event{}, err
	}
	value := func(column int) types.Value { return b.Columns[column].Value(row, nil) }
	return event{int(value(0).Word), TriggerRow{Old: value(1), New: value(2), ID: value(3)}}, nil
}
