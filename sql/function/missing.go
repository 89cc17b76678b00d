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
	txid_*snapshot* txid_status pg_*snapshot* pg_xact_* pg_column_size pg_relation_file* pg_backup_* jsonb_path_*_tz ~<~ ~<=~ ~>=~ ~>~
	pg_stat_* pg_describe_object pg_identify_object* pg_index*_has_property pg_reload_conf pg_partition_* has_*_privilege
	pg_tablespace_* pg_get_function_arg_default pg_get_replica_identity_index pg_get_sequence_data pg_collation_for pg_current_logfile
	pg_conf_load_time pg_jit_available pg_listening_channels *_if_assigned to_regtypemod system_user makeaclitem
	gp_dist_random gp_execution_* get_ao_* linear_interpolate
`)

func isMissing(name string) bool {
	return slices.ContainsFunc(missing, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.TrimPrefix(name, "pg_catalog."))
		return matched
	})
}
