package keyed

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// option is one option of a keyed table. Set panics with a *pgerr.Error on a bad value.
type option struct {
	name    string
	aliases []string // Hudi's, in lower case
	initial string
	// partOfKey marks what decides which rows are the same, and so cannot change.
	partOfKey bool
	set       func(t *catalog.Table, value string) (ok bool)
	show      func(t *catalog.Table) string
}

var options = []option{{
	name: "record_key", aliases: []string{"primarykey", "hoodie.datasource.write.recordkey.field", "hoodie.table.recordkey.fields"}, partOfKey: true,
	set: func(t *catalog.Table, value string) bool {
		t.Keyed.RecordKey = columnList(t, value)
		return t.Keyed.RecordKey != nil
	},
	show: func(t *catalog.Table) string { return names(t, t.Keyed.RecordKey...) },
}, {
	name: "partition_path", aliases: []string{"hoodie.datasource.write.partitionpath.field", "hoodie.table.partition.fields"}, partOfKey: true,
	set: setPartition, show: showPartition,
}, {
	name: "partition_format", aliases: []string{"hoodie.keygen.timebased.output.dateformat"}, initial: "yyyy/MM/dd", partOfKey: true,
	set: func(t *catalog.Table, value string) bool {
		if _, err := parsePattern(value); err != nil {
			panic(err)
		}
		t.Keyed.PartitionFormat = value
		return value != ""
	},
	show: func(t *catalog.Table) string { return t.Keyed.PartitionFormat },
}, {
	name: "ordering_field", aliases: []string{"precombinefield", "hoodie.datasource.write.precombine.field", "hoodie.table.precombine.field"},
	set: func(t *catalog.Table, value string) bool {
		ids := columnList(t, value)
		t.Keyed.Ordering = append(ids, 0)[0]
		for _, id := range ids {
			if _, isCollated := t.Column(id).Type.InOrder(nil); isCollated {
				panic(pgerr.Unsupported("an ordering field with a collation").Detail("It is compared by bytes, as in Hudi."))
			}
		}
		return len(ids) <= 1
	},
	show: func(t *catalog.Table) string { return names(t, t.Keyed.Ordering) },
}, {
	name: "index_type", aliases: []string{"hoodie.index.type"}, initial: "simple", partOfKey: true,
	set: func(t *catalog.Table, value string) bool {
		t.Keyed.Global = strings.EqualFold(value, "global_simple")
		return t.Keyed.Global || strings.EqualFold(value, "simple")
	},
	show: func(t *catalog.Table) string { return either(t.Keyed.Global, "global_simple", "simple") },
}, {
	name: "table_type", aliases: []string{"type", "hoodie.table.type", "hoodie.datasource.write.table.type"}, initial: "merge_on_read",
	set: func(t *catalog.Table, value string) bool {
		at := slices.Index([]string{"merge_on_read", "mor", "copy_on_write", "cow"}, strings.ToLower(value))
		t.Keyed.CopyOnWrite = at >= 2
		return at >= 0
	},
	show: func(t *catalog.Table) string { return either(t.Keyed.CopyOnWrite, "copy_on_write", "merge_on_read") },
}, {
	name: "populate_meta_fields", aliases: []string{"hoodie.populate.meta.fields"}, initial: "true",
	set: func(t *catalog.Table, value string) bool {
		on, err := types.Bool.Parse(nil, []byte(value), storedFormat)
		t.Keyed.VirtualKeys = !on.IsTrue()
		return err == nil
	},
	show: func(t *catalog.Table) string { return strconv.FormatBool(!t.Keyed.VirtualKeys) },
}, {
	name: "retain_commits", aliases: []string{"hoodie.cleaner.commits.retained"}, initial: "100",
	set: func(t *catalog.Table, value string) bool {
		n, err := strconv.ParseInt(value, 10, 32)
		t.Keyed.RetainCommits = int(n)
		return err == nil && n >= 0
	},
	show: func(t *catalog.Table) string { return strconv.Itoa(t.Keyed.RetainCommits) },
}, {
	name: "retain_for", initial: "24:00:00", set: setRetainFor,
	show: func(t *catalog.Table) string {
		span := datetime.NewInterval(0, 0, t.Keyed.RetainFor.Microseconds())
		return string(types.Interval.Print(nil, types.Value{Bytes: span.Append(nil)}, storedFormat))
	},
}, {
	name: "cluster_by", aliases: []string{"hoodie.clustering.plan.strategy.sort.columns"},
	set: func(t *catalog.Table, value string) bool {
		t.Keyed.ClusterBy = columnList(t, value)
		return true
	},
	show: func(t *catalog.Table) string { return names(t, t.Keyed.ClusterBy...) },
}}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func findOption(name string) *option {
	// The parser turns the dots of a name that is not quoted into underscores.
	named := func(alias string) bool {
		return strings.EqualFold(alias, name) || strings.ReplaceAll(alias, ".", "_") == name
	}
	for i, o := range options {
		if named(o.name) || slices.ContainsFunc(o.aliases, named) {
			return &options[i]
		}
	}
	return nil
}

// IsOption reports whether a name, ours or Hudi's, is that of a keyed table's option.
func IsOption(name string) bool { return findOption(name) != nil }

// Setting is an option as a statement gives it.
type Setting struct {
	Name, Value string
	Reset       bool
}

// Configure applies settings to a table that is being created or, if exists is set, altered.
func Configure(table *catalog.Table, settings []Setting, exists bool) (err error) {
	defer pgerr.Catch(&err)
	if table.Keyed == nil {
		if exists || table.TableKind != catalog.OrdinaryTable {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot give %s "%s" a record key`, table.Kind(), table.Name).
				Detail("Only a new table can be keyed.").Hint("Use CREATE TABLE ... WITH (record_key = ...) AS.")
		}
		table.Keyed = new(catalog.Keyed)
		for _, o := range options {
			o.set(table, o.initial)
		}
	}
	wasVirtual := table.Keyed.VirtualKeys
	var given []*option
	for _, s := range settings {
		o := findOption(s.Name)
		before, value := o.show(table), either(s.Reset, o.initial, s.Value)
		if slices.Contains(given, o) {
			return pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" specified more than once`, o.name)
		}
		given = append(given, o)
		if !o.set(table, value) && !s.Reset {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid value for option "%s": %s`, s.Name, value)
		}
		if exists && o.partOfKey && o.show(table) != before {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot change %s of table "%s"`, o.name, table.Name).
				Detail("A table's key cannot change, since it decides which of the stored rows are the same.")
		}
	}
	switch {
	case table.Keyed.RecordKey == nil:
		return pgerr.New(pgerr.InvalidParameterValue, `option "%s" needs a record_key`, settings[0].Name)
	case wasVirtual && !table.Keyed.VirtualKeys:
		return pgerr.New(pgerr.FeatureNotSupported, `cannot switch table "%s" back from virtual keys`, table.Name).
			Detail("The meta fields of its rows were not stored.")
	}
	Describe(table)
	return nil
}

// Describe brings a table's Options, which dumps print, up to date with its keyed ones.
func Describe(table *catalog.Table) {
	if table.Keyed == nil {
		return
	}
	table.Options = slices.DeleteFunc(table.Options, func(text string) bool {
		name, _, _ := strings.Cut(text, "=")
		return IsOption(name)
	})
	for _, o := range options {
		if value := o.show(table); value != o.initial {
			table.Options = append(table.Options, o.name+"="+value)
		}
	}
}

// listItem is an item of a list whose names may be quoted.
var listItem = regexp.MustCompile(`(?:"[^"]*"|[^,])+`)

func column(t *catalog.Table, written string, earlier []catalog.ColumnID) *catalog.Column {
	parts, ok := parse.SplitNames(written, ',')
	if !ok || len(parts) != 1 {
		panic(pgerr.New(pgerr.InvalidName, `invalid column name "%s" in an option`, written))
	}
	c := t.ColumnNamed(parts[0])
	switch {
	case c == nil:
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" named in an option does not exist`, parts[0]))
	case slices.Contains(earlier, c.ID):
		panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" appears twice in an option`, c.Name))
	case c.Type.Underlying().Incomparable:
		panic(pgerr.New(pgerr.UndefinedFunction, "could not identify an ordering operator for type %s", c.Type))
	}
	return c
}

func columnList(t *catalog.Table, value string) (ids []catalog.ColumnID) {
	for _, item := range listItem.FindAllString(value, -1) {
		ids = append(ids, column(t, item, ids).ID)
	}
	return ids
}

func names(t *catalog.Table, ids ...catalog.ColumnID) string {
	var list []string
	for _, id := range ids {
		if c := t.Column(id); c != nil {
			list = append(list, parse.Quote(c.Name))
		}
	}
	return strings.Join(list, ",")
}

var fieldKind = regexp.MustCompile(`(?i):\s*(simple|timestamp)\s*$`)

func setPartition(t *catalog.Table, value string) bool {
	t.Keyed.Partition = nil
	for _, item := range listItem.FindAllString(value, -1) {
		kind := fieldKind.FindString(item)
		c := column(t, strings.TrimSuffix(item, kind), t.Keyed.PartitionColumns())
		field := catalog.PartitionField{Column: c.ID, Timestamp: strings.Contains(strings.ToLower(kind), "timestamp")}
		if field.Timestamp && !slices.ContainsFunc([]types.T{types.Date, types.Timestamp, types.Timestamptz}, c.Type.Underlying().Is) {
			panic(pgerr.New(pgerr.DatatypeMismatch, `partition column "%s" is of type %s, and not a date or a timestamp`, c.Name, c.Type))
		}
		t.Keyed.Partition = append(t.Keyed.Partition, field)
	}
	return true
}

func showPartition(t *catalog.Table) string {
	var list []string
	for _, field := range t.Keyed.Partition {
		list = append(list, names(t, field.Column)+either(field.Timestamp, ":timestamp", ""))
	}
	return strings.Join(list, ",")
}

func setRetainFor(t *catalog.Table, value string) (ok bool) {
	t.Keyed.RetainFor, ok = catalog.ParseDuration(value)
	return ok
}
