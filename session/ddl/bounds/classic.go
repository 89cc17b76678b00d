package bounds

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/vector"
)

// Planned is one partition that an item of Greenplum's list comes to.
type Planned struct {
	catalog.PartitionTemplate
	// Def is that item, or nil if a template has the partition.
	Def *parse.PartitionDef
}

// Plan returns the partitions of Greenplum's list for a table, in the order that numbers them: any
// default, and then a list's as they are written or a range's as they lie. An end that is left out meets
// the neighbouring range, which may be one that the table has.
func Plan(e *object.Env, table *catalog.Table, defs []*parse.PartitionDef) []Planned {
	var existing []catalog.Bound
	for _, p := range catalog.Partitions[*catalog.Table](e.Catalog(), table.OID) {
		existing = append(existing, p.Partition.Bound)
	}
	return keysOf(e, table, table.Partitioning).plan(defs, existing)
}

// Template is Plan for one of a root's Levels.
func Template(e *object.Env, root *catalog.Table, level *catalog.Partitioning, defs []*parse.PartitionDef) (template []catalog.PartitionTemplate) {
	var partitions []*catalog.Table
	for i, planned := range keysOf(e, root, level).plan(defs, nil) {
		template = append(template, planned.PartitionTemplate)
		name := cmp.Or(planned.Name, strconv.Itoa(i+1))
		partitions = append(partitions, &catalog.Table{Header: catalog.Header{Name: name}, Partition: &planned.Partition})
	}
	parent := *root
	parent.Partitioning = level
	checkAmong(e, &parent, partitions, nil)
	return template
}

func (k keys) plan(defs []*parse.PartitionDef, existing []catalog.Bound) []Planned {
	var defaults, others []Planned
	for _, d := range defs {
		p := Planned{Def: d}
		p.Name = d.Name
		p.Follows = true
		p.Options, p.AccessMethod = d.Options, d.AccessMethod
		p.Bound = k.boundOf(d)
		if d.Default {
			defaults = append(defaults, p)
		} else {
			others = append(others, p)
		}
	}
	if k.strategy != catalog.ByRange {
		return append(defaults, others...)
	}
	k.closeRanges(others, existing)
	slices.SortStableFunc(others, func(a, b Planned) int { return k.compareRanges(&a.Bound, &b.Bound) })
	planned := defaults
	for _, p := range others {
		planned = append(planned, k.steps(p)...)
		if len(planned) > maxPartitions {
			panic(errTooMany())
		}
	}
	return planned
}

// boundOf evaluates an item's bound. An end that it leaves out is nil.
func (k keys) boundOf(d *parse.PartitionDef) (bound catalog.Bound) {
	written := catalog.ByRange
	if d.Values != nil {
		written = catalog.ByList
	}
	switch {
	case d.Default && k.strategy != catalog.ByHash:
		return catalog.Bound{Default: true}
	case written != k.strategy:
		panic(errBound("cannot add %s partition to %s partitioned table", written, k.strategy).At(d.Location))
	case d.Values != nil:
		return catalog.Bound{Values: k.list(d.Values)}
	case d.Every != nil && (d.Start == nil || d.End == nil):
		panic(errBound("EVERY clause requires START and END").At(d.Location))
	}
	if d.Start != nil {
		bound.From = k.limits(d.Start.Values, "START")
		bound.FromExclusive = !d.Start.Inclusive
	}
	if d.End != nil {
		bound.To = k.limits(d.End.Values, "END")
		bound.ToInclusive = d.End.Inclusive
	}
	return bound
}

// closeRanges gives the ranges the ends that they leave out: their neighbour's, or an infinite one.
func (k keys) closeRanges(ranges []Planned, existing []catalog.Bound) {
	var all []*catalog.Bound
	for i := range existing {
		if !existing[i].Default {
			all = append(all, &existing[i])
		}
	}
	for i := range ranges {
		all = append(all, &ranges[i].Bound)
	}
	slices.SortStableFunc(all, k.compareRanges)
	infinite := func(sign int) []catalog.Limit { return slices.Repeat([]catalog.Limit{{Infinite: sign}}, len(k.types)) }
	for i, bound := range all {
		switch {
		case bound.From != nil:
		case i > 0:
			bound.From, bound.FromExclusive = all[i-1].To, all[i-1].ToInclusive
		default:
			bound.From = infinite(catalog.MinValue)
		}
		switch {
		case bound.To != nil:
		case i+1 < len(all) && all[i+1].From != nil:
			bound.To, bound.ToInclusive = all[i+1].From, all[i+1].FromExclusive
		default:
			bound.To = infinite(catalog.MaxValue)
		}
	}
}

// compareRanges orders ranges by their starts. One that has only an end comes just before those that start there.
func (k keys) compareRanges(a, b *catalog.Bound) int {
	place := func(bound *catalog.Bound) (limits []catalog.Limit, tie int) {
		if bound.From == nil {
			return bound.To, -1
		}
		return bound.From, vector.Bit(bound.FromExclusive)
	}
	x, xTie := place(a)
	y, yTie := place(b)
	for key, t := range k.types {
		order := cmp.Compare(x[key].Infinite, y[key].Infinite)
		if x[key].Infinite == 0 && y[key].Infinite == 0 {
			ordered, _ := t.Underlying().InOrder(k.Scope().Database.Collation())
			order = ordered.Compare(x[key].Value, y[key].Value)
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(xTie, yTie)
}
