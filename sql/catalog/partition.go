package catalog

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/types"
)

// Strategy is pg_partitioned_table.partstrat.
type Strategy byte

// The strategies.
const (
	ByRange Strategy = 'r'
	ByList  Strategy = 'l'
	ByHash  Strategy = 'h'
)

func (s Strategy) String() string {
	switch s {
	case ByRange:
		return "range"
	case ByList:
		return "list"
	default:
		return "hash"
	}
}

// Partitioning is a table's PARTITION BY.
type Partitioning struct {
	Strategy Strategy       `json:"strategy"`
	Keys     []PartitionKey `json:"keys"`
	// Below is Greenplum's SUBPARTITION BY, which says how ADD PARTITION divides a new
	// partition. Only a root has the chain of them, whose keys are its own columns.
	Below *Partitioning `json:"below,omitempty"`
	// Template, in that chain, lists the partitions that a new table of the level gets.
	Template []PartitionTemplate `json:"template,omitempty"`
	// Classic marks a root that was made with Greenplum's list of partitions. A constraint reaches them in spite of ONLY.
	Classic bool `json:"classic,omitempty"`
}

// Levels returns p and all below it. A nil Partitioning has none.
func (p *Partitioning) Levels() (levels []*Partitioning) {
	for ; p != nil; p = p.Below {
		levels = append(levels, p)
	}
	return levels
}

// KeyTypes returns the type of each key, in a table that has p.
func (p *Partitioning) KeyTypes(table *Table) []types.T {
	list := make([]types.T, len(p.Keys))
	for i, key := range p.Keys {
		if key.Expr != nil {
			list[i] = *key.Type
		} else {
			list[i] = table.Column(key.Column).Type
		}
	}
	return list
}

// For returns the strategy and keys of p, which are over one table's columns, over those of another in its tree.
func (p *Partitioning) For(from, to *Table) *Partitioning {
	own := &Partitioning{Strategy: p.Strategy, Keys: p.Keys}
	unshare(reflect.ValueOf(own).Elem())
	columns := MapColumns(from, to)
	for i, key := range own.Keys {
		own.Keys[i].Column = columns.Of(key.Column)
		key.Expr.Transplant(from, to)
	}
	return own
}

// Reads reports whether a key of any level reads a column of the table that has p.
func (p *Partitioning) Reads(table OID, column ColumnID) bool {
	for _, level := range p.Levels() {
		for _, key := range level.Keys {
			if key.Column == column || key.Expr != nil && slices.Contains(key.Expr.Depends, Dependency{On: table, Column: column}) {
				return true
			}
		}
	}
	return false
}

// PartitionKey is a column, or an expression and its type if Column is zero.
type PartitionKey struct {
	Column ColumnID `json:"column,omitempty"`
	Expr   *Expr    `json:"expr,omitempty"`
	Type   *types.T `json:"type,omitempty"`
}

// Label names a key of a table in messages.
func (k PartitionKey) Label(table *Table) string {
	if k.Expr != nil {
		return strings.TrimPrefix(k.Expr.SQL, "SELECT ")
	}
	return table.Column(k.Column).Name
}

// Partition is what a table has if it is a partition.
type Partition struct {
	Bound Bound `json:"bound"`
	// Name is what Greenplum's statements call it. It may be empty.
	Name string `json:"name,omitempty"`
	// Follows marks a partition in Greenplum's manner, which goes along with its parent's name, owner and privileges.
	Follows bool `json:"follows,omitempty"`
	// OwnGrants exempts such a partition from its parent's GRANT, and OwnSecurity from its parent's switches of row security.
	// A dump sets them where the parent's would else undo what was done to the partition alone.
	OwnGrants   bool `json:"own_grants,omitempty"`
	OwnSecurity bool `json:"own_security,omitempty"`
	// Every has the step of the EVERY clause that made it. It is kept to be shown.
	Every *Step `json:"every,omitempty"`
}

// Step is a value of a built-in type.
type Step struct {
	Type  OID         `json:"type"`
	Value types.Value `json:"value"`
}

// PartitionTemplate is a partition that is yet to be made.
type PartitionTemplate struct {
	Partition
	Options      []string `json:"options,omitempty"`
	AccessMethod string   `json:"access_method,omitempty"`
}

// Bound says which values of its parent's keys a partition takes. They have the keys' types.
type Bound struct {
	// Default takes all that no sibling does.
	Default bool `json:"default,omitempty"`

	// Values are a list's. Each has one for each key.
	Values [][]types.Value `json:"values,omitempty"`

	// From and To are a range's. Only Greenplum's words can leave out From, or take in To.
	From          []Limit `json:"from,omitempty"`
	To            []Limit `json:"to,omitempty"`
	FromExclusive bool    `json:"from_exclusive,omitempty"`
	ToInclusive   bool    `json:"to_inclusive,omitempty"`

	Modulus   int `json:"modulus,omitempty"`
	Remainder int `json:"remainder,omitempty"`
}

// Limit is one key's part of an end of a range.
type Limit struct {
	Value types.Value `json:"value,omitzero"`
	// Infinite is MinValue or MaxValue if there is no Value.
	Infinite int `json:"infinite,omitempty"`
}

// The infinite limits.
const (
	MinValue = -1
	MaxValue = 1
)

// Partitions returns the objects that are a T and a partition of the given one, in OID order.
func Partitions[T Object](c *Catalog, oid OID) []T {
	return those[T](c, c.partitions.between(need{needed: oid}, need{needed: oid + 1}))
}

// Descendants returns o's partitions and theirs, each before its own.
func Descendants[T Object](c *Catalog, o T) (all []T) {
	for _, partition := range Partitions[T](c, o.Head().OID) {
		all = append(all, partition)
		all = append(all, Descendants(c, partition)...)
	}
	return all
}

// Ancestors returns the objects that o is a partition of, nearest first.
func Ancestors[T Object](c *Catalog, o T) (all []T) {
	for oid := o.Head().PartitionOf; oid != 0; {
		parent, ok := c.Object(oid).(T)
		if !ok {
			break // it is being dropped
		}
		all = append(all, parent)
		oid = parent.Head().PartitionOf
	}
	return all
}

// RootOf returns the last of o's Ancestors, or o if it has none.
func RootOf[T Object](c *Catalog, o T) T {
	if all := Ancestors(c, o); all != nil {
		return all[len(all)-1]
	}
	return o
}

// RelatedIndex returns a table's index that is the given one, its partition or its ancestor, or their sibling. It may be nil.
func RelatedIndex(c *Catalog, table OID, index *Index) *Index {
	root := RootOf(c, index)
	for _, own := range IndexesOf(c, table) {
		if RootOf(c, own).OID == root.OID {
			return own
		}
	}
	return nil
}

// UniqueAcross returns the highest table in which a unique index must look at other partitions, since
// it lacks a partition key there and equal keys may be in any of them. It is nil if there is none.
func UniqueAcross(c *Catalog, index *Index) (across *Table) {
	for _, above := range append([]*Index{index}, Ancestors(c, index)...) {
		table := c.Table(above.Table)
		if table == nil || table.Partitioning == nil {
			continue
		}
		isMissing := func(key PartitionKey) bool {
			return key.Expr != nil || !slices.ContainsFunc(above.Keys, func(k IndexKey) bool {
				return k.Column == key.Column && (k.Operator == "" || k.Operator == "=")
			})
		}
		if slices.ContainsFunc(table.Partitioning.Keys, isMissing) {
			across = table
		}
	}
	return across
}

// ColumnMap has, at the id of each column of one table, that of another's column with the same name.
// A partition has the columns of its parent, but perhaps under other ids. The nil map changes none.
type ColumnMap []ColumnID

// MapColumns returns the map from one table's columns to another's.
func MapColumns(from, to *Table) ColumnMap {
	if slices.EqualFunc(from.Columns, to.Columns, func(a, b Column) bool { return a.ID == b.ID && a.Name == b.Name }) {
		return nil
	}
	m := make(ColumnMap, from.LastColumn+1)
	for i := range from.Columns {
		if c := to.ColumnNamed(from.Columns[i].Name); c != nil {
			m[from.Columns[i].ID] = c.ID
		}
	}
	return m
}

// Of returns the other table's column, or zero if there is none. Every table has the same system columns.
func (m ColumnMap) Of(id ColumnID) ColumnID {
	switch {
	case m == nil || id <= 0:
		return id
	case int(id) >= len(m):
		return 0
	}
	return m[id]
}

// All is Of for a list, which it may return itself.
func (m ColumnMap) All(ids []ColumnID) []ColumnID {
	if m == nil {
		return ids
	}
	mapped := slices.Clone(ids)
	for i, id := range ids {
		mapped[i] = m.Of(id)
	}
	return mapped
}

// Positions returns the place among one table's columns of each of another's, or nil if they are in the same order.
func Positions(among, of *Table) []int {
	if slices.EqualFunc(among.Columns, of.Columns, func(a, b Column) bool { return a.Name == b.Name }) {
		return nil
	}
	positions := make([]int, len(of.Columns))
	for i := range of.Columns {
		positions[i] = slices.IndexFunc(among.Columns, func(c Column) bool { return c.Name == of.Columns[i].Name })
	}
	return positions
}

// Transplant makes an expression of one table, within a Clone, read another's columns of the same names. It may be nil.
func (e *Expr) Transplant(from, to *Table) {
	if e == nil {
		return
	}
	m := MapColumns(from, to)
	if len(e.Names) > 0 && e.Names[0].Namespace == OwnTable {
		own := &e.Names[0]
		own.OID = to.OID
		for i := range own.Columns {
			own.Columns[i].ID = m.Of(own.Columns[i].ID)
		}
		own.Columns = slices.DeleteFunc(own.Columns, func(c NamedColumn) bool { return c.ID == 0 })
		slices.SortFunc(own.Columns, func(a, b NamedColumn) int { return cmp.Compare(a.ID, b.ID) })
	}
	for i, d := range e.Depends {
		if d.On == from.OID && d.Column != 0 {
			e.Depends[i] = Dependency{On: to.OID, Column: m.Of(d.Column)}
		}
	}
}
