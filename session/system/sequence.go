package system

import (
	"sync"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// SequenceMemory is the values that sequences have last given a session.
type SequenceMemory struct {
	mu     sync.Mutex
	values map[catalog.OID]int64
	last   catalog.OID
}

// Forget is DISCARD SEQUENCES.
func (m *SequenceMemory) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.values, m.last = nil, 0
}

func (m *SequenceMemory) note(sequence catalog.OID, value int64, advanced bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[catalog.OID]int64{}
	}
	m.values[sequence] = value
	if advanced {
		m.last = sequence
	}
}

// recall returns the last value that a sequence gave.
func (m *SequenceMemory) recall(sequence catalog.OID) (_ int64, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()

	value, ok := m.values[sequence]
	return value, ok
}

func (m *SequenceMemory) lastAdvanced() catalog.OID {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last
}

// nextValue advances each run of rows that name one sequence in one step.
func nextValue(argument types.T, advance func(*guard.Guard, catalog.OID, []int64) error) function.Overload {
	return function.Overload{Args: []types.T{argument}, Result: types.Int8, Volatility: function.Volatile, Effects: function.AdvancesSequence,
		Kernel: func(c *function.Call, out *vector.Vector, args []*vector.Vector) (err error) {
			defer pgerr.Catch(&err)
			env, oids := envOf(c), args[0].Words
			out.Reset(vector.Word, c.Rows)
			for from, to := 0, 0; from < c.Rows; from = to {
				for to < c.Rows && oids[to] == oids[from] {
					to++
				}
				sequence := catalog.OID(oids[from])
				pgerr.Check(advance(env.Guard(), sequence, out.Words[from:to]))
				env.Sequences().note(sequence, out.Words[to-1], true)
			}
			return nil
		}}
}

func setValue(r *kernel.Row, oid, value int64, called bool) int64 {
	env := envOf(r.Call)
	pgerr.Check(env.Guard().SetSequence(catalog.OID(oid), value, called))
	if called {
		env.Sequences().note(catalog.OID(oid), value, false)
	}
	return value
}

func currentValue(r *kernel.Row, oid int64) int64 {
	env := envOf(r.Call)
	s := pgerr.Must(env.Guard().Sequence(catalog.OID(oid), catalog.PrivSelect|catalog.PrivUsage))
	value, ok := env.Sequences().recall(s.OID)
	if !ok {
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, s.Name))
	}
	return value
}

func lastValue(r *kernel.Row) int64 {
	env := envOf(r.Call)
	last := env.Sequences().lastAdvanced()
	if env.Scope().Catalog.Object(last) == nil {
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session"))
	}
	return currentValue(r, int64(last))
}

func serialSequence(r *kernel.Row, tableName, columnName string) kernel.Maybe[string] {
	env := envOf(r.Call)
	scope := env.Scope()
	table := scope.Catalog.Table(pgerr.Must(Names{env}.LookupObject(types.Regclass.OID, tableName)))
	if table == nil {
		return kernel.Maybe[string]{}
	}
	column := table.ColumnNamed(columnName)
	if column == nil {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, columnName, table.Name))
	}
	for _, s := range catalog.Dependents[*catalog.Sequence](scope.Catalog, table.OID) {
		if s.Depends[0].Column == column.ID {
			return kernel.If(FullName(scope, s), true)
		}
	}
	return kernel.Maybe[string]{}
}

func init() {
	define("nextval", "Advances a sequence and returns its new value.", nextValue(types.Regclass, (*guard.Guard).NextValues))
	define(bind.NextIdentity, "Advances the sequence of an identity column; only the server can call it.", nextValue(types.Int8, (*guard.Guard).NextIdentities))
	define("currval", "The value that nextval last gave this session for a sequence.", kernel.F2("regclass -> int8", currentValue, kernel.Volatile))
	define("lastval", "The value that nextval last gave this session.", kernel.F1("-> int8", lastValue, kernel.Volatile))
	define("setval", "Sets a sequence's position.", kernel.F4("regclass, int8, is_called bool = true -> int8", setValue, kernel.Volatile))
	define("pg_get_serial_sequence", "The sequence that belongs to a column.", kernel.F3("text, text -> text", serialSequence, kernel.Stable))
	define("pg_sequence_last_value", "The last value that a sequence gave, or NULL.", kernel.F2("regclass -> int8", func(r *kernel.Row, oid int64) kernel.Maybe[int64] {
		position := pgerr.Must(envOf(r.Call).Guard().SequencePosition(catalog.OID(oid)))
		return kernel.If(position.Value, position.Called)
	}, kernel.Volatile))

}
