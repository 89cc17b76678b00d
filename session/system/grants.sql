-- The built-in relations that everyone may read. All others are for superusers.
-- Name one here only if its rows hold nothing but the definitions of the reader's database, or what the reader's privileges allow.

grant select on
    gp_distribution_policy, gp_segment_configuration, gpgo_incremental_views, gpgo_published_tables, gpgo_segment_sizes, gpgo_suspect_definitions,
    pg_aggregate, pg_am, pg_amop, pg_amproc,
    pg_attrdef, pg_attribute, pg_auth_members, pg_available_extension_versions, pg_available_extensions, pg_cast, pg_class, pg_collation,
    pg_constraint, pg_conversion, pg_cursors, pg_database, pg_db_role_setting, pg_default_acl, pg_depend, pg_description, pg_enum,
    pg_event_trigger, pg_extension, pg_exttable, pg_foreign_data_wrapper, pg_foreign_server, pg_foreign_table, pg_group, pg_index, pg_indexes,
    pg_inherits, pg_init_privs, pg_language, pg_largeobject_metadata, pg_locks, pg_matviews, pg_namespace, pg_opclass, pg_operator,
    pg_opfamily, pg_parameter_acl, pg_partitioned_table, pg_policies, pg_policy, pg_prepared_statements, pg_prepared_xacts, pg_proc,
    pg_publication, pg_publication_namespace, pg_publication_rel, pg_publication_tables, pg_range, pg_replication_slots, pg_rewrite,
    pg_roles, pg_rules, pg_seclabel, pg_seclabels, pg_sequence, pg_sequences, pg_settings, pg_shdepend, pg_shdescription, pg_shseclabel,
    pg_stat_activity, pg_stat_all_indexes, pg_stat_all_tables, pg_stat_database, pg_stat_gssapi, pg_stat_replication, pg_stat_ssl,
    pg_stat_user_functions, pg_stat_user_indexes, pg_stat_user_tables, pg_statio_all_indexes, pg_statio_all_tables, pg_statio_user_indexes,
    pg_statio_user_tables, pg_statistic_ext, pg_stats, pg_tables, pg_tablespace, pg_timezone_abbrevs,
    pg_timezone_names, pg_transform, pg_trigger, pg_ts_config, pg_ts_config_map, pg_ts_dict, pg_ts_parser, pg_ts_template, pg_type, pg_user,
    pg_user_mappings, pg_views
to public;

grant select on
    gpgo_progress, gpgo_server_history, gpgo_statement_history, pg_stat_archiver, pg_stat_bgwriter, pg_stat_database_conflicts, pg_stat_progress_analyze,
    pg_stat_progress_cluster, pg_stat_progress_copy, pg_stat_progress_create_index, pg_stat_progress_vacuum, pg_stat_statements, pg_stat_statements_info
to public;

-- A subscription's connection may hold a password.
grant select (
    oid, subdbid, subskiplsn, subname, subowner, subenabled, subbinary, substream, subtwophasestate, subdisableonerr, subpasswordrequired,
    subrunasowner, subfailover, subslotname, subsynccommit, subpublications, suborigin
) on pg_subscription to public;
grant select on gpgo_subscriptions, pg_stat_subscription, pg_stat_subscription_stats, pg_subscription_rel to public;

grant select on pg_partition, pg_partition_columns, pg_partition_rule, pg_partition_templates, pg_partitions to public;

grant select on
    information_schema._gpgo_relations, information_schema._gpgo_view_uses, information_schema.administrable_role_authorizations,
    information_schema.applicable_roles, information_schema.attributes, information_schema.character_sets,
    information_schema.check_constraints, information_schema.collations, information_schema.column_column_usage,
    information_schema.column_domain_usage, information_schema.column_privileges, information_schema.column_udt_usage,
    information_schema.columns, information_schema.constraint_column_usage, information_schema.constraint_table_usage,
    information_schema.domain_constraints, information_schema.domains, information_schema.element_types, information_schema.enabled_roles,
    information_schema.foreign_tables, information_schema.information_schema_catalog_name, information_schema.key_column_usage,
    information_schema.parameters, information_schema.referential_constraints, information_schema.role_column_grants,
    information_schema.role_routine_grants, information_schema.role_table_grants, information_schema.role_udt_grants,
    information_schema.role_usage_grants, information_schema.routine_privileges, information_schema.routines, information_schema.schemata,
    information_schema.sequences, information_schema.table_constraints, information_schema.table_privileges, information_schema.tables,
    information_schema.triggered_update_columns, information_schema.triggers, information_schema.udt_privileges, information_schema.usage_privileges,
    information_schema.user_defined_types, information_schema.view_column_usage, information_schema.view_routine_usage,
    information_schema.view_table_usage, information_schema.views
to public;

grant select on
    gp_id, pg_resgroup, pg_resqueue, pg_resqueue_attributes,
    gp_toolkit.gp_resgroup_config, gp_toolkit.gp_resgroup_status, gp_toolkit.gp_resqueue_status
to public;

-- These show no more than the catalogs and the functions that they are made of.
grant select on
    gp_configuration_history, gp_pgdatabase, gp_toolkit.__gp_fullname, gp_toolkit.__gp_user_data_tables, gp_toolkit.__gp_user_namespaces,
    gp_toolkit.__gp_user_tables, gp_toolkit.gp_bloat_diag, gp_toolkit.gp_bloat_expected_pages, gp_toolkit.gp_locks_on_relation,
    gp_toolkit.gp_pgdatabase_invalid, gp_toolkit.gp_resq_role, gp_toolkit.gp_roles_assigned, gp_toolkit.gp_size_of_all_table_indexes,
    gp_toolkit.gp_size_of_database, gp_toolkit.gp_size_of_index, gp_toolkit.gp_size_of_partition_and_indexes_disk, gp_toolkit.gp_size_of_schema_disk,
    gp_toolkit.gp_size_of_table_and_indexes_disk, gp_toolkit.gp_size_of_table_and_indexes_licensing, gp_toolkit.gp_size_of_table_disk,
    gp_toolkit.gp_size_of_table_uncompressed, gp_toolkit.gp_skew_coefficients, gp_toolkit.gp_skew_idle_fractions, gp_toolkit.gp_stats_missing,
    gp_toolkit.gp_table_indexes, gp_toolkit.gp_workfile_usage_per_query, gp_toolkit.gp_workfile_usage_per_segment, pg_appendonly,
    pg_attribute_encoding, pg_resqueue_status, pg_stat_last_operation, pg_stat_operations
to public;
