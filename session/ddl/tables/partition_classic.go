package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/ddl/bounds"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// maxTreeSize bounds the tables that one statement makes, since templates multiply.
const maxTreeSize = 100_000

// partitionMaker makes the tables of Greenplum's partitions.
type partitionMaker struct {
	*object.Env
	root *catalog.Table
	made int
}

// AddPartitions makes the planned partitions of a table, and theirs, and returns the former. Those without
// a name are numbered if they are the table's first.
func AddPartitions(e *object.Env, parent *catalog.Table, planned []bounds.Planned) []*catalog.Table {
	m := &partitionMaker{Env: e, root: catalog.RootOf(e.Catalog(), parent)}
	return m.add(parent, planned, depthOf(e, parent)+1)
}

func (m *partitionMaker) add(parent *catalog.Table, planned []bounds.Planned, depth int) []*catalog.Table {
	m.made += len(planned)
	if m.made > maxTreeSize {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "cannot make more than %d partitions in one statement", maxTreeSize))
	}
	areFirst := catalog.Partitions[*catalog.Table](m.Catalog(), parent.OID) == nil
	partitions := make([]*catalog.Table, len(planned))
	for i, p := range planned {
		table := &catalog.Table{Header: object.NewHeaderBeside(m.Env, parent, "")}
		number := fmt.Sprint("r", table.OID)
		if areFirst {
			number = strconv.Itoa(i + 1)
		}
		table.Name = partition.TableName(parent.Name, depth, cmp.Or(p.Name, number))
		m.define(table, parent, p, depth)
		partitions[i] = table
	}
	bounds.Check(m.Env, parent, partitions...)
	for i, table := range partitions {
		pgerr.CheckInterrupt(m.Ctx)
		m.SkipIfExists(table, false)
		m.Put(table)
		inherit.FromParent(m.Env, table)
		if below := m.below(table, planned[i].Def, depth); below != nil {
			m.add(table, below, depth+1)
		}
	}
	return partitions
}

// define gives a table that has a header all else.
func (m *partitionMaker) define(table, parent *catalog.Table, p bounds.Planned, depth int) {
	inheritDefinition(table, parent)
	TakeAccess(table, parent)
	table.Storage = table.OID
	table.Unlogged, table.OnCommit = parent.Unlogged, parent.OnCommit
	table.Partition = &p.Partition
	if p.Options != nil || p.AccessMethod != "" {
		table.Options = nil
		SetAccessMethod(m.Env, table, p.AccessMethod)
		setOptions(m.Env, table, optionNodes(p.Options))
		checkInTree(m.Env, table)
	}
	if p.Def != nil && p.Def.TableName != "" {
		table.Name = types.Clip(p.Def.TableName, types.MaxNameLen)
	}
	for i := range table.Columns {
		if column := &table.Columns[i]; p.Def != nil && p.Def.Encodings.Of(column.Name) != nil {
			column.Encoding = p.Def.Encodings.Of(column.Name)
		}
	}
	if levels := m.root.Partitioning.Levels(); depth < len(levels) {
		readyToPartition(table)
		table.Partitioning = levels[depth].For(m.root, table)
	}
}

// TakeAccess gives a table the privileges of another with the same owner and columns. If that has row
// security so has the table, or its rows could be read past the other's policies.
func TakeAccess(table, other *catalog.Table) {
	table.Grants = slices.Clone(other.Grants)
	table.RowSecurity, table.ForcesRowSecurity = other.RowSecurity, other.ForcesRowSecurity
	for i := range table.Columns {
		table.Columns[i].Grants = slices.Clone(other.ColumnNamed(table.Columns[i].Name).Grants)
	}
}

func optionNodes(options []string) []*pg.Node {
	return sliceutil.Map(options, func(option string) *pg.Node {
		name, value, _ := strings.Cut(option, "=")
		return pg.MakeSimpleDefElemNode(name, pg.MakeStrNode(value), -1)
	})
}

// below returns the partitions of a new partition: those that its item lists, which may be nil, or else its level's template.
func (m *partitionMaker) below(table *catalog.Table, d *parse.PartitionDef, depth int) []bounds.Planned {
	var listed []*parse.PartitionDef
	if d != nil {
		listed = d.Partitions
	}
	if !table.IsPartitioned() {
		if listed != nil {
			panic(pgerr.New(pgerr.InvalidTableDefinition, "missing SUBPARTITION BY clause for subpartition specification").At(d.Location))
		}
		return nil
	}
	template := m.root.Partitioning.Levels()[depth].Template
	switch {
	case len(listed) > 0 && template != nil:
		panic(pgerr.New(pgerr.InvalidTableDefinition, "subpartition configuration conflicts with subpartition template").At(d.Location))
	case len(listed) > 0:
		return bounds.Plan(m.Env, table, listed)
	case template == nil:
		panic(pgerr.New(pgerr.InvalidTableDefinition, "no partitions specified at depth %d", depth+1))
	}
	return sliceutil.Map(template, func(t catalog.PartitionTemplate) bounds.Planned { return bounds.Planned{PartitionTemplate: t} })
}
