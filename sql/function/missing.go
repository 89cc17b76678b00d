package function

import (
	"path"
	"slices"
	"strings"
)

// missing has patterns for the functions and operators that PostgreSQL has and
// gpgo lacks, so that they are refused as unsupported and not as unknown.
var missing = strings.Fields(`
	to_tsvector *to_tsquery ts_* tsvector_* setweight
	xml* xpath* *_to_xml* inet_* host hostmask netmask masklen set_masklen network broadcast abbrev family
	*range isempty lower_in[cf] upper_in[cf] range_*
	point box circle line lseg path polygon area center diameter radius height width npoints <->
	lo_* pg_read_*file pg_ls_* pg_stat_file pg_*_replication_* pg_*_wal_* pg_notify to_ascii unicode_assigned
`)

func isMissing(name string) bool {
	return slices.ContainsFunc(missing, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.TrimPrefix(name, "pg_catalog."))
		return matched
	})
}
