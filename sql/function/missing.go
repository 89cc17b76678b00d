package function

import (
	"path"
	"slices"
	"strings"
)

// missing has patterns for the functions and operators that PostgreSQL has and
// gpgo lacks, so that they are refused as unsupported and not as unknown.
var missing = strings.Fields(`
	*to_tsvector *to_tsquery ts_* tsvector_* tsquery_* setweight numnode querytree strip get_current_ts_config
	xml* xpath* *_to_xml* cash_words money
	inet_* host hostmask netmask masklen set_masklen network broadcast abbrev family macaddr*
	*range isempty lower_in[cf] upper_in[cf] range_*
	point box circle line lseg path polygon area center diameter radius height width npoints <->
	diagonal slope isclosed isopen pclose popen ishorizontal isvertical isparallel isperp
	lo_* loread lowrite pg_read_*file pg_ls_* pg_stat_file pg_relation_file* pg_filenode_relation pg_tablespace_*
	to_ascii unicode_assigned *unicode_version pg_collation_* pg_database_collation_* pg_import_system_collations
	brin_* gin_* bt*cmp *_cmp hash* satisfies_hash_partition pg_partition_* pg_index*_has_property
	txid_*snapshot* txid_status pg_*snapshot* pg_xact_* *_if_assigned mxid_age pg_get_multixact_members
	pg_*_replication_* pg_replication_* pg_logical_* pg_*_wal_* pg_wal* pg_switch_wal pg_split_walfile_name pg_lsn*
	pg_backup_* pg_create_restore_point pg_promote pg_last_* pg_control_* pg_get_replica_identity_index
	pg_notify pg_listening_channels pg_notification_* pg_event_trigger_* pg_trigger_depth pg_extension_*
	pg_conf* pg_reload_conf pg_settings_get_flags pg_current_logfile pg_rotate_logfile pg_log_* pg_jit_available pg_timezone_*
	pg_stat_* pg_mcv_list_items pg_get_wait_events pg_column_* pg_get_sequence_data pg_get_function_arg_default
	pg_describe_object pg_identify_object* pg_get_object_address pg_get_catalog_foreign_keys pg_basetype
	to_regcollation to_regoper* to_regtypemod has_*_privilege makeaclitem row_security_active system_user
	gp_dist_random gp_execution_* get_ao_* linear_interpolate interval_bound group_id
`)

func isMissing(name string) bool {
	return slices.ContainsFunc(missing, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.TrimPrefix(name, "pg_catalog."))
		return matched
	})
}
