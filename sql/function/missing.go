package function

import (
	_ "embed"
	"slices"
	"strings"
)

// missing names the functions and operators that gpgo lacks, so that they are refused as unsupported
// and not as unknown. Its first paragraph is from pg_proc of PostgreSQL 18, and its second mostly Greenplum's.
// A name that the registry has is never looked up here.
//
//go:embed missing.txt
var missing string

func isMissing(name string) bool {
	return slices.Contains(strings.Fields(missing), strings.TrimPrefix(name, "pg_catalog."))
}
