package catalog

import (
	"cmp"
	"slices"
)

// feedsView reports whether a query that names o reads whatever o reads.
func feedsView(o Object) bool {
	switch o := o.(type) {
	case *Table:
		return o.IsIncremental()
	case *View, *Function:
		return true
	}
	return false
}

// IncrementalViews returns the incremental views among some objects and all that read them, however indirectly, in OID order.
func IncrementalViews(c *Catalog, oids ...OID) (views []*Table) {
	for i := 0; i < len(oids); i++ {
		if table := c.Table(oids[i]); table != nil && table.IsIncremental() {
			views = append(views, table)
		}
		for _, reader := range Dependents[Object](c, oids[i]) {
			if oid := reader.Head().OID; feedsView(reader) && !slices.Contains(oids, oid) {
				oids = append(slices.Clip(oids), oid)
			}
		}
	}
	slices.SortFunc(views, func(a, b *Table) int { return cmp.Compare(a.OID, b.OID) })
	return views
}

// Sources returns the objects that are a T and that a view reads or calls, however indirectly.
// What a function's body in a string names is not among them, since that is looked up at each use.
func Sources[T Object](c *Catalog, view Object) (sources []T) {
	reached := []Object{view} // which grows as it is read
	for i := 0; i < len(reached); i++ {
		if i > 0 && !feedsView(reached[i]) {
			continue
		}
		for _, d := range Dependencies(reached[i]) {
			o := c.Object(d.On)
			if o == nil || slices.Contains(reached, o) {
				continue
			}
			reached = append(reached, o)
			if source, ok := o.(T); ok {
				sources = append(sources, source)
			}
		}
	}
	return sources
}
