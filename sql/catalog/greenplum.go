package catalog

import (
	"slices"
	"strings"
	"time"
)

// StorageOptions are Greenplum's options of a table. They are kept to be shown, and every table is stored alike.
var StorageOptions = []string{
	"appendonly", "appendoptimized", "orientation", "compresstype", "compresslevel", "blocksize", "checksum", "analyze_hll_non_part_table",
}

// IsStorageOption reports whether one of a table's Options is among StorageOptions.
func IsStorageOption(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	return slices.Contains(StorageOptions, name)
}

// The access methods of tables.
const (
	Heap     = "heap"
	AORow    = "ao_row"
	AOColumn = "ao_column"
)

// Option returns the value of one of a table's Options in lower case, or "".
func (t *Table) Option(name string) string {
	for _, option := range t.Options {
		if value, found := strings.CutPrefix(option, name+"="); found {
			return strings.ToLower(value)
		}
	}
	return ""
}

// DeclaredMethod returns the access method that a table's options ask for, or else that of its USING clause.
func (t *Table) DeclaredMethod() string {
	switch appendOnly := t.Option("appendonly") + t.Option("appendoptimized"); {
	case appendOnly == "" && t.AccessMethod != "":
		return t.AccessMethod
	case !slices.Contains([]string{"true", "t", "on", "yes", "y", "1"}, appendOnly):
		return Heap
	case t.Option("orientation") == "column":
		return AOColumn
	}
	return AORow
}

// Operation is the last time that something of one kind was done to an object.
type Operation struct {
	Action  string    `json:"action"`
	Subtype string    `json:"subtype,omitempty"`
	Role    OID       `json:"role"`
	Time    time.Time `json:"time"`
}

// WithOperation returns a new list, in which an operation replaces the last of its kind.
func WithOperation(list []Operation, o Operation) []Operation {
	others := slices.DeleteFunc(slices.Clone(list), func(other Operation) bool { return other.Action == o.Action })
	return append(others, o)
}
