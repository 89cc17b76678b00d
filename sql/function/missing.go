package function

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// missing names the functions and operators that gpgo lacks, so that they are refused as unsupported
// and not as unknown. Its first paragraph is from pg_proc of PostgreSQL 18, and its second mostly Greenplum's.
// A name that the registry has is never looked up here.
//
//go:embed missing.txt
var missing string

var missingNames = sync.OnceValue(func() []string { return slices.Sorted(strings.FieldsSeq(missing)) })

func isMissing(name string) bool {
	_, found := slices.BinarySearch(missingNames(), strings.TrimPrefix(name, "pg_catalog."))
	return found
}
