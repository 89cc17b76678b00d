package bounds

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// keys evaluates the bounds of one level.
type keys struct {
	*object.Env
	strategy catalog.Strategy
	types    []types.T
	// labels name the keys in messages.
	labels []string
}

// keysOf takes a table and its Partitioning, or a root and one of its Levels.
func keysOf(e *object.Env, table *catalog.Table, p *catalog.Partitioning) keys {
	k := keys{Env: e, strategy: p.Strategy, types: p.KeyTypes(table)}
	for _, key := range p.Keys {
		k.labels = append(k.labels, key.Label(table))
	}
	return k
}

func errBound(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, format, args...)
}

// value evaluates an expression as a value of one key.
func (k keys) value(n *pg.Node, key int) types.Value {
	bound := pgerr.Must(bind.PartitionValue(k, n, bind.Params{}, k.types[key], k.labels[key]))
	return pgerr.Must(eval.Value(k.EvalContext(), bound)).Clone()
}

// row evaluates a value for each key. The clause is named for the error.
func (k keys) row(list []*pg.Node, clause string) []types.Value {
	if len(list) != len(k.types) {
		panic(errBound("%s must specify exactly one value per partitioning column", clause))
	}
	values := make([]types.Value, len(list))
	for key, n := range list {
		values[key] = k.value(n, key)
	}
	return values
}

// list evaluates a list's values, which are rows if there are several keys, and leaves out repeats.
func (k keys) list(items []*pg.Node) (rows [][]types.Value) {
	if len(k.types) > 1 && items[0].GetRowExpr() == nil {
		return [][]types.Value{k.row(items, "VALUES")}
	}
	seen := map[string]bool{}
	for _, item := range items {
		fields := []*pg.Node{item}
		if len(k.types) > 1 {
			fields = item.GetRowExpr().GetArgs()
		}
		values := k.row(fields, "VALUES")
		if text := fmt.Sprint(values); !seen[text] {
			seen[text] = true
			rows = append(rows, values)
		}
	}
	return rows
}

// Row evaluates a value for each key of a partitioned table, as FOR (…) and AT (…) give them.
func Row(e *object.Env, table *catalog.Table, list []*pg.Node, clause string) []types.Value {
	return keysOf(e, table, table.Partitioning).row(list, clause)
}

// List evaluates values of a table that is partitioned by list.
func List(e *object.Env, table *catalog.Table, items []*pg.Node) [][]types.Value {
	return keysOf(e, table, table.Partitioning).list(items)
}

// Of evaluates FOR VALUES, or DEFAULT, for a partition of a table.
func Of(e *object.Env, parent *catalog.Table, spec *pg.PartitionBoundSpec) catalog.Bound {
	k := keysOf(e, parent, parent.Partitioning)
	switch {
	case spec.IsDefault && k.strategy == catalog.ByHash:
		panic(errBound("a hash-partitioned table may not have a default partition"))
	case spec.IsDefault:
		return catalog.Bound{Default: true}
	case spec.Strategy != string(rune(k.strategy)):
		panic(errBound("invalid bound specification for a %s partition", k.strategy).At(spec.Location))
	case k.strategy == catalog.ByList:
		return catalog.Bound{Values: k.list(spec.Listdatums)}
	case k.strategy == catalog.ByHash:
		return hashBound(int(spec.Modulus), int(spec.Remainder))
	}
	return catalog.Bound{
		From:          k.limits(spec.Lowerdatums, "FROM"),
		FromExclusive: e.Clauses.FromExclusive,
		To:            k.limits(spec.Upperdatums, "TO"),
		ToInclusive:   e.Clauses.ToInclusive,
	}
}

// maxModulus bounds the table that routes a hash to its partition.
const maxModulus = 1 << 20

func hashBound(modulus, remainder int) catalog.Bound {
	switch {
	case modulus <= 0:
		panic(errBound("modulus for hash partition must be an integer value greater than zero"))
	case remainder >= modulus:
		panic(errBound("remainder for hash partition must be less than modulus"))
	case modulus > maxModulus:
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "modulus for hash partition cannot be greater than %d", maxModulus))
	}
	return catalog.Bound{Modulus: modulus, Remainder: remainder}
}

var infinities = map[string]int{"minvalue": catalog.MinValue, "maxvalue": catalog.MaxValue}

// limits evaluates one end of a range.
func (k keys) limits(list []*pg.Node, clause string) []catalog.Limit {
	if len(list) != len(k.types) {
		panic(errBound("%s must specify exactly one value per partitioning column", clause))
	}
	limits := make([]catalog.Limit, len(list))
	for key, n := range list {
		limit := &limits[key]
		if fields := n.GetColumnRef().GetFields(); len(fields) == 1 {
			limit.Infinite = infinities[fields[0].GetString_().GetSval()]
		}
		if limit.Infinite == 0 {
			limit.Value = k.value(n, key)
		}
		switch before := limits[max(key-1, 0)].Infinite; {
		case limit.Value.Null:
			panic(errDefinition("cannot specify NULL in range bound"))
		case before == catalog.MinValue && limit.Infinite != before:
			panic(pgerr.New(pgerr.DatatypeMismatch, "every bound following MINVALUE must also be MINVALUE"))
		case before == catalog.MaxValue && limit.Infinite != before:
			panic(pgerr.New(pgerr.DatatypeMismatch, "every bound following MAXVALUE must also be MAXVALUE"))
		}
	}
	return limits
}

// Limits is limits for a partitioned table.
func Limits(e *object.Env, table *catalog.Table, list []*pg.Node, clause string) []catalog.Limit {
	return keysOf(e, table, table.Partitioning).limits(list, clause)
}

// maxPartitions is Greenplum's limit on those of one table.
const maxPartitions = 32767

func errTooMany() *pgerr.Error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "a table cannot have more than %d partitions at one level", maxPartitions)
}

// Check refuses some partitions of a table, which it may have already under other bounds, unless they fit among its others.
func Check(e *object.Env, parent *catalog.Table, partitions ...*catalog.Table) {
	isGiven := map[catalog.OID]bool{}
	for _, p := range partitions {
		isGiven[p.OID] = true
	}
	others := catalog.Partitions[*catalog.Table](e.Catalog(), parent.OID)
	others = slices.DeleteFunc(others, func(p *catalog.Table) bool { return isGiven[p.OID] })
	checkAmong(e, parent, slices.Concat(others, partitions), isGiven)
}

func checkAmong(e *object.Env, parent *catalog.Table, all []*catalog.Table, isNew map[catalog.OID]bool) {
	if len(all) > maxPartitions {
		panic(errTooMany())
	}
	node := partition.Arrange(e.Catalog(), parent, all)
	names := map[string]bool{}
	modulus := 1
	for _, child := range node.Children {
		name := child.Table.Partition.Name
		bound := child.Bound()
		switch {
		case child.HasEmptyRange():
			panic(errDefinition(`empty range bound specified for partition "%s"`, child.Table.Name).
				Detail("Specified lower bound %s is greater than or equal to upper bound %s.",
					system.LimitsText(e, parent, bound.From), system.LimitsText(e, parent, bound.To)))
		case bound.Modulus%modulus != 0:
			panic(errDefinition("every hash partition modulus must be a factor of the next larger modulus").
				Detail("The modulus %d is not a factor of %d.", modulus, bound.Modulus))
		case names[name]:
			panic(pgerr.New(pgerr.DuplicateObject, `partition "%s" of relation "%s" already exists`, name, parent.Name))
		}
		names[name] = name != ""
		modulus = max(bound.Modulus, 1)
	}
	old, added := node.Overlap()
	if old == nil {
		return
	}
	if !isNew[added.Table.OID] {
		old, added = added, old
	}
	if old.Bound().Default {
		panic(errDefinition(`partition "%s" conflicts with existing default partition "%s"`, added.Table.Name, old.Table.Name))
	}
	panic(errDefinition(`partition "%s" would overlap partition "%s"`, added.Table.Name, old.Table.Name))
}
