-- The built-in views. Each may read those above it.
-- Stored views know them and their columns by their places, so new ones go last.

create view pg_roles as
select rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolconnlimit,
       '********'::text as rolpassword, rolvaliduntil, rolbypassrls, s.setconfig as rolconfig, a.oid, rolresqueue, rolresgroup
from pg_authid a left join pg_db_role_setting s on s.setrole = a.oid and s.setdatabase = 0;

create view pg_user as
select rolname as usename, oid as usesysid, rolcreatedb as usecreatedb, rolsuper as usesuper, rolreplication as userepl,
       rolbypassrls as usebypassrls, rolpassword as passwd, rolvaliduntil as valuntil, rolconfig as useconfig
from pg_roles where rolcanlogin;

create view pg_shadow as
select usename, usesysid, usecreatedb, usesuper, userepl, usebypassrls, a.rolpassword as passwd, valuntil, useconfig
from pg_user u join pg_authid a on a.oid = u.usesysid;

create view pg_tables as
select n.nspname as schemaname, c.relname as tablename, pg_get_userbyid(c.relowner) as tableowner, null::name as tablespace,
       c.relhasindex as hasindexes, c.relhasrules as hasrules, c.relhastriggers as hastriggers, c.relrowsecurity as rowsecurity
from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.relkind in ('r', 'p');

create view pg_views as
select n.nspname as schemaname, c.relname as viewname, pg_get_userbyid(c.relowner) as viewowner, pg_get_viewdef(c.oid) as definition
from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.relkind = 'v';

create view pg_matviews as
select n.nspname as schemaname, c.relname as matviewname, pg_get_userbyid(c.relowner) as matviewowner, null::name as tablespace,
       c.relhasindex as hasindexes, c.relispopulated as ispopulated, pg_get_viewdef(c.oid) as definition
from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.relkind = 'm';

create view pg_indexes as
select n.nspname as schemaname, t.relname as tablename, c.relname as indexname, null::name as tablespace, pg_get_indexdef(c.oid) as indexdef
from pg_index i join pg_class c on c.oid = i.indexrelid join pg_class t on t.oid = i.indrelid join pg_namespace n on n.oid = t.relnamespace;

create view pg_sequences as
select n.nspname as schemaname, c.relname as sequencename, pg_get_userbyid(c.relowner) as sequenceowner, s.seqtypid::regtype as data_type,
       s.seqstart as start_value, s.seqmin as min_value, s.seqmax as max_value, s.seqincrement as increment_by, s.seqcycle as cycle,
       s.seqcache as cache_size,
       case when has_sequence_privilege(c.oid, 'select, usage') then pg_sequence_last_value(c.oid) end as last_value
from pg_sequence s join pg_class c on c.oid = s.seqrelid join pg_namespace n on n.oid = c.relnamespace;

-- Only the number of rows is known; the counters are NULL.
create view information_schema.schemata as
select current_database() as catalog_name, nspname as schema_name, pg_get_userbyid(nspowner) as schema_owner,
       null::name as default_character_set_catalog, null::name as default_character_set_schema, null::name as default_character_set_name,
       null::varchar as sql_path
from pg_namespace where pg_has_role(nspowner, 'usage') or has_schema_privilege(oid, 'create, usage');

-- The relations that the current role may know of.
create view information_schema._gpgo_relations as
select c.oid, n.nspname, c.relname, c.relkind, c.relowner, c.relacl, c.relpersistence, c.reloptions,
       pg_has_role(c.relowner, 'usage') as owned,
       pg_has_role(c.relowner, 'usage') or has_table_privilege(c.oid, 'delete, truncate, trigger')
           or has_any_column_privilege(c.oid, 'insert, update, references') as writable
from pg_class c join pg_namespace n on n.oid = c.relnamespace
where not pg_is_other_temp_schema(n.oid)
  and (pg_has_role(c.relowner, 'usage')
       or case when c.relkind = 'S' then has_sequence_privilege(c.oid, 'select, update, usage')
               else has_table_privilege(c.oid, 'delete, truncate, trigger') or has_any_column_privilege(c.oid, 'select, insert, update, references') end);

create view information_schema.tables as
select current_database() as table_catalog, nspname as table_schema, relname as table_name,
       (case when relpersistence = 't' then 'LOCAL TEMPORARY' when relkind = 'v' then 'VIEW' when relkind = 'f' then 'FOREIGN' else 'BASE TABLE' end)::varchar as table_type,
       null::name as self_referencing_column_name, null::varchar as reference_generation, null::name as user_defined_type_catalog,
       null::name as user_defined_type_schema, null::name as user_defined_type_name,
       (case when pg_relation_is_updatable(oid, false) & 8 > 0 then 'YES' else 'NO' end)::varchar as is_insertable_into, 'NO'::varchar as is_typed, null::varchar as commit_action
from information_schema._gpgo_relations where relkind in ('r', 'p', 'v', 'f');

create view information_schema.views as
select current_database() as table_catalog, nspname as table_schema, relname as table_name,
       (case when pg_has_role(relowner, 'usage') then pg_get_viewdef(oid) end)::varchar as view_definition,
       (case when 'check_option=cascaded' = any (reloptions) then 'CASCADED' when 'check_option=local' = any (reloptions) then 'LOCAL' else 'NONE' end)::varchar as check_option,
       (case when pg_relation_is_updatable(oid, false) & 4 > 0 then 'YES' else 'NO' end)::varchar as is_updatable,
       (case when pg_relation_is_updatable(oid, false) & 8 > 0 then 'YES' else 'NO' end)::varchar as is_insertable_into,
       (case when r.oid in (select tgrelid from pg_trigger where tgtype & 81 = 81) then 'YES' else 'NO' end)::varchar as is_trigger_updatable,
       (case when r.oid in (select tgrelid from pg_trigger where tgtype & 73 = 73) then 'YES' else 'NO' end)::varchar as is_trigger_deletable,
       (case when r.oid in (select tgrelid from pg_trigger where tgtype & 69 = 69) then 'YES' else 'NO' end)::varchar as is_trigger_insertable_into
from information_schema._gpgo_relations r where relkind = 'v';

create view information_schema.columns as
select current_database() as table_catalog, nspname as table_schema, relname as table_name, attname as column_name,
       attnum::int4 as ordinal_position, (case when attgenerated = '' then expression end)::varchar as column_default,
       (case when attnotnull or typnotnull then 'NO' else 'YES' end)::varchar as is_nullable,
       (case when typcategory = 'A' then 'ARRAY' when base >= 16384 then 'USER-DEFINED' else format_type(base, null) end)::varchar as data_type,
       information_schema._pg_char_max_length(base, mod) as character_maximum_length,
       information_schema._pg_char_octet_length(base, mod) as character_octet_length,
       information_schema._pg_numeric_precision(base, mod) as numeric_precision,
       information_schema._pg_numeric_precision_radix(base, mod) as numeric_precision_radix,
       information_schema._pg_numeric_scale(base, mod) as numeric_scale, information_schema._pg_datetime_precision(base, mod) as datetime_precision,
       information_schema._pg_interval_type(base, mod)::varchar as interval_type,
       null::int4 as interval_precision, null::name as character_set_catalog, null::name as character_set_schema,
       null::name as character_set_name, case when collname is not null then current_database() end as collation_catalog,
       (select nspname from pg_namespace where oid = collnamespace) as collation_schema, collname as collation_name,
       case when domain is not null then current_database() end as domain_catalog, domain_schema, domain as domain_name,
       current_database() as udt_catalog, udt_schema, udt as udt_name, null::name as scope_catalog, null::name as scope_schema,
       null::name as scope_name, null::int4 as maximum_cardinality, attnum::text::name as dtd_identifier, 'NO'::varchar as is_self_referencing,
       (case when attidentity = '' then 'NO' else 'YES' end)::varchar as is_identity,
       (case attidentity when 'a' then 'ALWAYS' when 'd' then 'BY DEFAULT' end)::varchar as identity_generation,
       seqstart::varchar as identity_start, seqincrement::varchar as identity_increment, seqmax::varchar as identity_maximum,
       seqmin::varchar as identity_minimum, (case when seqcycle then 'YES' else 'NO' end)::varchar as identity_cycle,
       (case when attgenerated = '' then 'NEVER' else 'ALWAYS' end)::varchar as is_generated,
       (case when attgenerated <> '' then expression end)::varchar as generation_expression,
       (case when pg_column_is_updatable(attrelid, attnum, false) then 'YES' else 'NO' end)::varchar as is_updatable
from (select r.nspname, r.relname, a.attrelid, a.attname, a.attnum, a.attnotnull, a.attidentity, a.attgenerated, t.typnotnull,
             pg_get_expr(d.adbin, d.adrelid) as expression, b.oid as base, b.typname as udt, bn.nspname as udt_schema, b.typcategory,
             case when t.typtype = 'd' then t.typtypmod else a.atttypmod end as mod,
             case when t.typtype = 'd' then t.typname end as domain, case when t.typtype = 'd' then tn.nspname end as domain_schema,
             o.collname, o.collnamespace, s.*
      from information_schema._gpgo_relations r
      join pg_attribute a on a.attrelid = r.oid
      join pg_type t on t.oid = a.atttypid
      join pg_namespace tn on tn.oid = t.typnamespace
      join pg_type b on b.oid = case when t.typtype = 'd' then t.typbasetype else t.oid end
      join pg_namespace bn on bn.oid = b.typnamespace
      left join pg_collation o on o.oid = a.attcollation and o.collname <> 'default'
      left join pg_attrdef d on d.adrelid = r.oid and d.adnum = a.attnum
      left join (pg_depend p join pg_sequence s on s.seqrelid = p.objid and p.deptype = 'i') on p.refobjid = r.oid and p.refobjsubid = a.attnum
      where r.relkind in ('r', 'p', 'v', 'f')
        and (pg_has_role(r.relowner, 'usage') or has_column_privilege(r.oid, a.attnum, 'select, insert, update, references'))) c;

create view information_schema.table_constraints as
select current_database() as constraint_catalog, r.nspname as constraint_schema, c.conname as constraint_name,
       current_database() as table_catalog, r.nspname as table_schema, r.relname as table_name,
       (case c.contype when 'c' then 'CHECK' when 'f' then 'FOREIGN KEY' when 'p' then 'PRIMARY KEY' else 'UNIQUE' end)::varchar as constraint_type,
       (case when c.condeferrable then 'YES' else 'NO' end)::varchar as is_deferrable,
       (case when c.condeferred then 'YES' else 'NO' end)::varchar as initially_deferred, 'YES'::varchar as enforced,
       (case when c.contype <> 'u' then null when i.indnullsnotdistinct then 'NO' else 'YES' end)::varchar as nulls_distinct
from pg_constraint c join information_schema._gpgo_relations r on r.oid = c.conrelid left join pg_index i on i.indexrelid = c.conindid
where c.contype not in ('t', 'x') and r.writable
union all
-- The standard counts NOT NULL as a check.
select current_database(), r.nspname, (r.relname || '_' || a.attname || '_not_null')::name, current_database(), r.nspname, r.relname,
       'CHECK', 'NO', 'NO', 'YES', null
from information_schema._gpgo_relations r join pg_attribute a on a.attrelid = r.oid
where a.attnotnull and r.relkind in ('r', 'p') and r.oid >= 16384 and r.writable;

create view information_schema.key_column_usage as
select current_database() as constraint_catalog, r.nspname as constraint_schema, c.conname as constraint_name,
       current_database() as table_catalog, r.nspname as table_schema, r.relname as table_name, a.attname as column_name,
       array_position(c.conkey, a.attnum) as ordinal_position,
       array_position(k.conkey, c.confkey[array_position(c.conkey, a.attnum)]) as position_in_unique_constraint
from pg_constraint c
join information_schema._gpgo_relations r on r.oid = c.conrelid
join pg_attribute a on a.attrelid = r.oid and a.attnum = any (c.conkey)
left join pg_constraint k on k.conindid = c.conindid and k.contype <> 'f' and c.contype = 'f'
where c.contype in ('p', 'u', 'f') and (r.owned or has_column_privilege(r.oid, a.attnum, 'select, insert, update, references'));

create view information_schema.constraint_column_usage as
select current_database() as table_catalog, r.nspname as table_schema, r.relname as table_name, a.attname as column_name,
       current_database() as constraint_catalog, n.nspname as constraint_schema, c.conname as constraint_name
from pg_constraint c
join pg_namespace n on n.oid = c.connamespace
join information_schema._gpgo_relations r on r.oid = case when c.contype = 'f' then c.confrelid else c.conrelid end
join pg_attribute a on a.attrelid = r.oid and a.attnum = any (coalesce(c.confkey, c.conkey))
where c.contype <> 'x' and r.owned
union all
select current_database(), r.nspname, r.relname, a.attname, current_database(), r.nspname, (r.relname || '_' || a.attname || '_not_null')::name
from information_schema._gpgo_relations r join pg_attribute a on a.attrelid = r.oid
where a.attnotnull and r.relkind in ('r', 'p') and r.oid >= 16384 and r.owned;

create view information_schema.referential_constraints as
with action (code, rule) as (values ('a', 'NO ACTION'), ('r', 'RESTRICT'), ('c', 'CASCADE'), ('n', 'SET NULL'), ('d', 'SET DEFAULT'))
select current_database() as constraint_catalog, r.nspname as constraint_schema, c.conname as constraint_name,
       current_database() as unique_constraint_catalog, n.nspname as unique_constraint_schema, k.conname as unique_constraint_name,
       (case when c.confmatchtype = 'f' then 'FULL' else 'NONE' end)::varchar as match_option,
       u.rule::varchar as update_rule, d.rule::varchar as delete_rule
from pg_constraint c
join information_schema._gpgo_relations r on r.oid = c.conrelid
join action u on u.code = c.confupdtype::text
join action d on d.code = c.confdeltype::text
left join (pg_constraint k join pg_namespace n on n.oid = k.connamespace) on k.conindid = c.conindid and k.contype <> 'f'
where r.writable;

create view information_schema.check_constraints as
select current_database() as constraint_catalog, n.nspname as constraint_schema, c.conname as constraint_name,
       pg_get_expr(c.conbin, c.conrelid)::varchar as check_clause
from pg_constraint c join pg_namespace n on n.oid = c.connamespace
left join pg_class r on r.oid = c.conrelid left join pg_type t on t.oid = c.contypid
where c.contype = 'c' and pg_has_role(coalesce(r.relowner, t.typowner), 'usage')
union all
select current_database(), r.nspname, (r.relname || '_' || a.attname || '_not_null')::name, (a.attname || ' IS NOT NULL')::varchar
from information_schema._gpgo_relations r join pg_attribute a on a.attrelid = r.oid
where a.attnotnull and r.relkind in ('r', 'p') and r.oid >= 16384 and r.owned
union all
select current_database(), n.nspname, (t.typname || '_not_null')::name, 'VALUE IS NOT NULL'
from pg_type t join pg_namespace n on n.oid = t.typnamespace where t.typnotnull and pg_has_role(t.typowner, 'usage');

create view information_schema.sequences as
select current_database() as sequence_catalog, r.nspname as sequence_schema, r.relname as sequence_name,
       format_type(s.seqtypid, null)::varchar as data_type, t.typlen * 8 as numeric_precision, 2 as numeric_precision_radix, 0 as numeric_scale,
       s.seqstart::varchar as start_value, s.seqmin::varchar as minimum_value, s.seqmax::varchar as maximum_value,
       s.seqincrement::varchar as increment, (case when s.seqcycle then 'YES' else 'NO' end)::varchar as cycle_option
from pg_sequence s join information_schema._gpgo_relations r on r.oid = s.seqrelid join pg_type t on t.oid = s.seqtypid
where s.seqrelid not in (select objid from pg_depend where deptype = 'i');

create view information_schema.routines as
select current_database() as specific_catalog, n.nspname as specific_schema, (p.proname || '_' || p.oid)::name as specific_name,
       current_database() as routine_catalog, n.nspname as routine_schema, p.proname as routine_name,
       (case p.prokind when 'f' then 'FUNCTION' when 'p' then 'PROCEDURE' end)::varchar as routine_type,
       (case when t.typcategory = 'A' and t.typtype <> 'd' then 'ARRAY' when t.oid >= 16384 then 'USER-DEFINED' else format_type(t.oid, null) end)::varchar as data_type,
       (case when pg_has_role(p.proowner, 'usage') then p.prosrc end)::varchar as routine_definition, upper(l.lanname)::varchar as external_language,
       current_database() as type_udt_catalog, tn.nspname as type_udt_schema, t.typname as type_udt_name,
       (case when l.lanname = 'sql' then 'SQL' else 'EXTERNAL' end)::varchar as routine_body, null::varchar as external_name,
       'GENERAL'::varchar as parameter_style, (case when p.provolatile = 'i' then 'YES' else 'NO' end)::varchar as is_deterministic,
       'MODIFIES'::varchar as sql_data_access, (case when p.proisstrict then 'YES' else 'NO' end)::varchar as is_null_call,
       (case when p.prosecdef then 'DEFINER' else 'INVOKER' end)::varchar as security_type, null::int4 as character_maximum_length, null::int4 as numeric_precision, null::int4 as numeric_scale,
       null::timestamptz as created, null::timestamptz as last_altered,
       '0'::name as dtd_identifier, 'YES'::varchar as schema_level_routine, 0 as max_dynamic_result_sets, 'NO'::varchar as as_locator,
       'NO'::varchar as is_udt_dependent, null::name as module_catalog, null::name as module_schema, null::name as module_name,
       null::name as udt_catalog, null::name as udt_schema, null::name as udt_name, null::int4 as character_octet_length,
       null::name as character_set_catalog, null::name as character_set_schema, null::name as character_set_name, null::name as collation_catalog,
       null::name as collation_schema, null::name as collation_name, null::int4 as numeric_precision_radix, null::int4 as datetime_precision,
       null::varchar as interval_type, null::int4 as interval_precision, null::name as scope_catalog, null::name as scope_schema,
       null::name as scope_name, null::int4 as maximum_cardinality, null::varchar as sql_path, null::varchar as is_user_defined_cast,
       null::varchar as is_implicitly_invocable
from pg_proc p join pg_namespace n on n.oid = p.pronamespace join pg_language l on l.oid = p.prolang
join pg_type t on t.oid = p.prorettype join pg_namespace tn on tn.oid = t.typnamespace
where pg_has_role(p.proowner, 'usage') or has_function_privilege(p.oid, 'execute');

create view information_schema.table_privileges as
select pg_get_userbyid(g.grantor) as grantor, case when g.grantee = 0 then 'PUBLIC' else pg_get_userbyid(g.grantee) end as grantee,
       current_database() as table_catalog, r.nspname as table_schema, r.relname as table_name, g.privilege_type::varchar as privilege_type,
       (case when g.is_grantable or g.grantee = r.relowner then 'YES' else 'NO' end)::varchar as is_grantable,
       (case when g.privilege_type = 'SELECT' then 'YES' else 'NO' end)::varchar as with_hierarchy
from information_schema._gpgo_relations r, aclexplode(coalesce(r.relacl, acldefault('r', r.relowner))) g
where r.relkind in ('r', 'p', 'v', 'f') and g.privilege_type <> 'MAINTAIN'
  and (g.grantee = 0 or pg_has_role(g.grantor, 'usage') or pg_has_role(g.grantee, 'usage'));

create view information_schema.role_table_grants as
select * from information_schema.table_privileges where grantee <> 'PUBLIC' or pg_has_role(grantor, 'usage');

create view information_schema.constraint_table_usage as
select current_database() as table_catalog, r.nspname as table_schema, r.relname as table_name,
       current_database() as constraint_catalog, n.nspname as constraint_schema, c.conname as constraint_name
from pg_constraint c
join pg_namespace n on n.oid = c.connamespace
join information_schema._gpgo_relations r on r.oid = case when c.contype = 'f' then c.confrelid else c.conrelid end
where c.contype in ('p', 'u', 'f') and r.owned;

create view information_schema.column_privileges as
select grantor, grantee, table_catalog, table_schema, table_name, c.column_name, privilege_type, is_grantable
from information_schema.table_privileges join information_schema.columns c using (table_catalog, table_schema, table_name)
where privilege_type in ('SELECT', 'INSERT', 'UPDATE', 'REFERENCES')
union
select pg_get_userbyid(g.grantor), case when g.grantee = 0 then 'PUBLIC' else pg_get_userbyid(g.grantee) end, current_database(), r.nspname,
       r.relname, a.attname, g.privilege_type::varchar, (case when g.is_grantable then 'YES' else 'NO' end)::varchar
from information_schema._gpgo_relations r join pg_attribute a on a.attrelid = r.oid, aclexplode(a.attacl) g
where g.grantee = 0 or pg_has_role(g.grantor, 'usage') or pg_has_role(g.grantee, 'usage');

create view information_schema._gpgo_view_uses as
select n.nspname as view_schema, v.relname as view_name, t.nspname as table_schema, t.relname as table_name, t.oid, d.refobjsubid
from pg_class v
join pg_namespace n on n.oid = v.relnamespace
join pg_rewrite w on w.ev_class = v.oid
join pg_depend d on d.objid = w.oid and d.classid = 'pg_rewrite'::regclass and d.refobjid <> v.oid
join information_schema._gpgo_relations t on t.oid = d.refobjid
where v.relkind = 'v' and t.relkind in ('r', 'p', 'v', 'f') and t.owned;

create view information_schema.view_table_usage as
select distinct current_database() as view_catalog, view_schema, view_name, current_database() as table_catalog, table_schema, table_name
from information_schema._gpgo_view_uses;

create view information_schema.view_column_usage as
select current_database() as view_catalog, view_schema, view_name, current_database() as table_catalog, table_schema, table_name,
       a.attname as column_name
from information_schema._gpgo_view_uses u join pg_attribute a on a.attrelid = u.oid and a.attnum = u.refobjsubid;

create view information_schema.domains as
select current_database() as domain_catalog, n.nspname as domain_schema, t.typname as domain_name,
       (case when b.oid >= 16384 then 'USER-DEFINED' else format_type(b.oid, null) end)::varchar as data_type,
       t.typdefault::varchar as domain_default, current_database() as udt_catalog, bn.nspname as udt_schema, b.typname as udt_name,
       information_schema._pg_char_max_length(b.oid, t.typtypmod) as character_maximum_length,
       information_schema._pg_numeric_precision(b.oid, t.typtypmod) as numeric_precision,
       information_schema._pg_numeric_precision_radix(b.oid, t.typtypmod) as numeric_precision_radix,
       information_schema._pg_numeric_scale(b.oid, t.typtypmod) as numeric_scale,
       information_schema._pg_datetime_precision(b.oid, t.typtypmod) as datetime_precision,
       information_schema._pg_char_octet_length(b.oid, t.typtypmod) as character_octet_length,
       information_schema._pg_interval_type(b.oid, t.typtypmod)::varchar as interval_type, '1'::name as dtd_identifier,
       null::int4 as interval_precision, null::name as character_set_catalog, null::name as character_set_schema,
       null::name as character_set_name, null::name as collation_catalog, null::name as collation_schema, null::name as collation_name,
       null::name as scope_catalog, null::name as scope_schema, null::name as scope_name, null::int4 as maximum_cardinality
from pg_type t join pg_namespace n on n.oid = t.typnamespace join pg_type b on b.oid = t.typbasetype join pg_namespace bn on bn.oid = b.typnamespace
where pg_has_role(t.typowner, 'usage') or has_type_privilege(t.oid, 'usage');

create view information_schema.parameters as
select current_database() as specific_catalog, n.nspname as specific_schema, (p.proname || '_' || p.oid)::name as specific_name,
       a.position::int4 as ordinal_position,
       (case p.proargmodes[a.position] when 'o' then 'OUT' when 't' then 'OUT' when 'b' then 'INOUT' else 'IN' end)::varchar as parameter_mode,
       nullif(p.proargnames[a.position], '')::name as parameter_name,
       (case when t.typcategory = 'A' and t.typtype <> 'd' then 'ARRAY' when t.oid >= 16384 then 'USER-DEFINED' else format_type(t.oid, null) end)::varchar as data_type,
       current_database() as udt_catalog, tn.nspname as udt_schema, t.typname as udt_name, 'NO'::varchar as is_result,
       null::int4 as character_maximum_length, null::int4 as numeric_precision, null::int4 as numeric_scale,
       'NO'::varchar as as_locator, a.position::text::name as dtd_identifier,
       (case when pg_has_role(p.proowner, 'usage') then pg_get_function_arg_default(p.oid, a.position::int4) end)::varchar as parameter_default,
       null::int4 as character_octet_length, null::name as character_set_catalog, null::name as character_set_schema,
       null::name as character_set_name, null::name as collation_catalog, null::name as collation_schema, null::name as collation_name,
       null::int4 as numeric_precision_radix, null::int4 as datetime_precision, null::varchar as interval_type, null::int4 as interval_precision,
       null::name as scope_catalog, null::name as scope_schema, null::name as scope_name, null::int4 as maximum_cardinality
from pg_proc p join pg_namespace n on n.oid = p.pronamespace
cross join unnest(coalesce(p.proallargtypes, p.proargtypes::oid[])) with ordinality a (type, position)
join pg_type t on t.oid = a.type join pg_namespace tn on tn.oid = t.typnamespace
where pg_has_role(p.proowner, 'usage') or has_function_privilege(p.oid, 'execute');

create view information_schema.triggers as
select current_database() as trigger_catalog, nspname as trigger_schema, tgname as trigger_name, e.verb::varchar as event_manipulation,
       current_database() as event_object_catalog, nspname as event_object_schema, relname as event_object_table,
       (rank() over (partition by tgrelid, e.bit, tgtype & 67 order by tgname))::int4 as action_order,
       (case when pg_has_role(relowner, 'usage') then pg_get_expr(tgqual, tgrelid) end)::varchar as action_condition,
       substring(pg_get_triggerdef(t.oid) from 'EXECUTE FUNCTION .*$')::varchar as action_statement,
       (case when tgtype & 1 = 1 then 'ROW' else 'STATEMENT' end)::varchar as action_orientation,
       (case tgtype & 66 when 2 then 'BEFORE' when 64 then 'INSTEAD OF' else 'AFTER' end)::varchar as action_timing,
       tgoldtable as action_reference_old_table, tgnewtable as action_reference_new_table, null::name as action_reference_old_row,
       null::name as action_reference_new_row, null::timestamptz as created
from pg_trigger t join pg_class c on c.oid = tgrelid join pg_namespace n on n.oid = relnamespace
join (values (4, 'INSERT'), (8, 'DELETE'), (16, 'UPDATE')) e (bit, verb) on tgtype & e.bit <> 0
where not pg_is_other_temp_schema(n.oid)
  and (pg_has_role(relowner, 'usage') or has_table_privilege(c.oid, 'delete, truncate, trigger')
       or has_any_column_privilege(c.oid, 'insert, update, references'));

create view information_schema.enabled_roles as
select rolname as role_name from pg_roles where pg_has_role(oid, 'usage');

create view information_schema.applicable_roles as
select pg_get_userbyid(member) as grantee, pg_get_userbyid(roleid) as role_name, (case when admin_option then 'YES' else 'NO' end)::varchar as is_grantable
from pg_auth_members where pg_has_role(member, 'usage');

create view information_schema.collations as
select current_database() as collation_catalog, nspname as collation_schema, collname as collation_name, 'NO PAD'::varchar as pad_attribute
from pg_collation join pg_namespace n on n.oid = collnamespace;

create view information_schema.character_sets as
select null::name as character_set_catalog, null::name as character_set_schema, 'UTF8'::name as character_set_name,
       'UCS'::name as character_repertoire, 'UTF8'::name as form_of_use, current_database() as default_collate_catalog,
       'pg_catalog'::name as default_collate_schema, 'C'::name as default_collate_name;

create view pg_group as
select rolname as groname, oid as grosysid, array(select member from pg_auth_members where roleid = r.oid) as grolist
from pg_roles r where not rolcanlogin;

create view pg_stat_all_tables as select * from pg_stat_user_tables;

create view pg_stat_all_indexes as select * from pg_stat_user_indexes;

create view pg_statio_all_tables as select * from pg_statio_user_tables;

create view pg_statio_user_indexes as
select relid, indexrelid, schemaname, relname, indexrelname, null::int8 as idx_blks_read, null::int8 as idx_blks_hit from pg_stat_user_indexes;

create view pg_statio_all_indexes as select * from pg_statio_user_indexes;

create view pg_stat_gssapi as
select pid, false as gss_authenticated, null::text as principal, false as encrypted, false as credentials_delegated from pg_stat_ssl;

create view information_schema.information_schema_catalog_name as select current_database() as catalog_name;

create view information_schema.element_types as
with typed (schema, name, kind, identifier, type) as (
    select r.nspname, r.relname, 'TABLE', a.attnum::int8, a.atttypid
    from information_schema._gpgo_relations r join pg_attribute a on a.attrelid = r.oid
    where r.relkind in ('r', 'p', 'v', 'f') and (r.owned or has_column_privilege(r.oid, a.attnum, 'select, insert, update, references'))
    union all
    select n.nspname, t.typname, case when t.typtype = 'd' then 'DOMAIN' else 'USER-DEFINED TYPE' end, coalesce(a.attnum, 1), coalesce(a.atttypid, t.typbasetype)
    from pg_type t join pg_namespace n on n.oid = t.typnamespace
    left join (pg_class c join pg_attribute a on a.attrelid = c.oid and c.relkind = 'c') on c.oid = t.typrelid
    where pg_has_role(t.typowner, 'usage') or has_type_privilege(t.oid, 'usage')
    union all
    select n.nspname, (p.proname || '_' || p.oid)::name, 'ROUTINE', a.position - 1, a.type
    from pg_proc p join pg_namespace n on n.oid = p.pronamespace,
         unnest(array[p.prorettype] || coalesce(p.proallargtypes, p.proargtypes::oid[])) with ordinality a (type, position)
    where pg_has_role(p.proowner, 'usage') or has_function_privilege(p.oid, 'execute'))
select current_database() as object_catalog, x.schema as object_schema, x.name as object_name, x.kind::varchar as object_type,
       x.identifier::text::name as collection_type_identifier,
       (case when e.oid >= 16384 then 'USER-DEFINED' else format_type(e.oid, null) end)::varchar as data_type,
       null::int4 as character_maximum_length, null::int4 as numeric_precision, null::int4 as numeric_scale, null::int4 as datetime_precision,
       current_database() as udt_catalog, n.nspname as udt_schema, e.typname as udt_name, ('a' || x.identifier)::name as dtd_identifier,
       null::int4 as character_octet_length, null::name as character_set_catalog, null::name as character_set_schema,
       null::name as character_set_name, null::name as collation_catalog, null::name as collation_schema, null::name as collation_name,
       null::int4 as numeric_precision_radix, null::varchar as interval_type, null::int4 as interval_precision, null::name as scope_catalog,
       null::name as scope_schema, null::name as scope_name, null::int4 as maximum_cardinality
from typed x join pg_type e on e.typarray = x.type and x.type <> 0 join pg_namespace n on n.oid = e.typnamespace;

create view information_schema.column_udt_usage as
select udt_catalog, udt_schema, udt_name, table_catalog, table_schema, table_name, column_name from information_schema.columns
where (table_schema, table_name) in (select nspname, relname from information_schema._gpgo_relations where owned);

create view information_schema.column_domain_usage as
select current_database() as domain_catalog, tn.nspname as domain_schema, t.typname as domain_name,
       current_database() as table_catalog, n.nspname as table_schema, c.relname as table_name, a.attname as column_name
from pg_type t join pg_namespace tn on tn.oid = t.typnamespace
join pg_attribute a on a.atttypid = t.oid join pg_class c on c.oid = a.attrelid join pg_namespace n on n.oid = c.relnamespace
where t.typtype = 'd' and c.relkind in ('r', 'p', 'v', 'f') and pg_has_role(t.typowner, 'usage');

create view information_schema.domain_constraints as
select current_database() as constraint_catalog, n.nspname as constraint_schema, c.conname as constraint_name, current_database() as domain_catalog,
       n.nspname as domain_schema, t.typname as domain_name, 'NO'::varchar as is_deferrable, 'NO'::varchar as initially_deferred
from (select contypid, conname from pg_constraint union all select oid, (typname || '_not_null')::name from pg_type where typnotnull) c
join pg_type t on t.oid = c.contypid join pg_namespace n on n.oid = t.typnamespace
where pg_has_role(t.typowner, 'usage') or has_type_privilege(t.oid, 'usage');

create view information_schema.user_defined_types as
select current_database() as user_defined_type_catalog, n.nspname as user_defined_type_schema, c.relname as user_defined_type_name,
       'STRUCTURED'::varchar as user_defined_type_category, 'YES'::varchar as is_instantiable,
       null::varchar as is_final, null::varchar as ordering_form, null::varchar as ordering_category, null::varchar as reference_type,
       null::varchar as data_type
from pg_class c join pg_namespace n on n.oid = c.relnamespace
where c.relkind = 'c' and (pg_has_role(c.relowner, 'usage') or has_type_privilege(c.reltype, 'usage'));

create view information_schema.attributes as
select current_database() as udt_catalog, n.nspname as udt_schema, c.relname as udt_name, a.attname as attribute_name,
       a.attnum::int4 as ordinal_position, null::varchar as attribute_default,
       (case when t.typnotnull then 'NO' else 'YES' end)::varchar as is_nullable,
       (case when t.typcategory = 'A' and t.typtype <> 'd' then 'ARRAY' when t.oid >= 16384 then 'USER-DEFINED' else format_type(t.oid, null) end)::varchar as data_type,
       information_schema._pg_char_max_length(base, mod) as character_maximum_length,
       information_schema._pg_numeric_precision(base, mod) as numeric_precision,
       information_schema._pg_numeric_scale(base, mod) as numeric_scale,
       current_database() as attribute_udt_catalog, tn.nspname as attribute_udt_schema, t.typname as attribute_udt_name,
       information_schema._pg_char_octet_length(base, mod) as character_octet_length,
       information_schema._pg_numeric_precision_radix(base, mod) as numeric_precision_radix,
       information_schema._pg_datetime_precision(base, mod) as datetime_precision,
       information_schema._pg_interval_type(base, mod)::varchar as interval_type, a.attnum::text::name as dtd_identifier,
       'NO'::varchar as is_derived_reference_attribute, null::int4 as interval_precision, null::name as character_set_catalog,
       null::name as character_set_schema, null::name as character_set_name, null::name as collation_catalog, null::name as collation_schema,
       null::name as collation_name, null::name as scope_catalog, null::name as scope_schema, null::name as scope_name,
       null::int4 as maximum_cardinality
from pg_class c join pg_namespace n on n.oid = c.relnamespace join pg_attribute a on a.attrelid = c.oid
join pg_type t on t.oid = a.atttypid join pg_namespace tn on tn.oid = t.typnamespace,
lateral (select case when t.typtype = 'd' then t.typbasetype else t.oid end, case when t.typtype = 'd' then t.typtypmod else a.atttypmod end) b (base, mod)
where c.relkind = 'c' and (pg_has_role(c.relowner, 'usage') or has_type_privilege(c.reltype, 'usage'));

create view information_schema.role_column_grants as
select * from information_schema.column_privileges where grantee <> 'PUBLIC' or pg_has_role(grantor, 'usage');

create view information_schema.routine_privileges as
select pg_get_userbyid(g.grantor) as grantor, case when g.grantee = 0 then 'PUBLIC' else pg_get_userbyid(g.grantee) end as grantee,
       current_database() as specific_catalog, n.nspname as specific_schema, (p.proname || '_' || p.oid)::name as specific_name,
       current_database() as routine_catalog, n.nspname as routine_schema, p.proname as routine_name, g.privilege_type::varchar as privilege_type,
       (case when g.is_grantable or g.grantee = p.proowner then 'YES' else 'NO' end)::varchar as is_grantable
from pg_proc p join pg_namespace n on n.oid = p.pronamespace, aclexplode(coalesce(p.proacl, acldefault('f', p.proowner))) g
where g.grantee = 0 or pg_has_role(g.grantor, 'usage') or pg_has_role(g.grantee, 'usage');

create view information_schema.role_routine_grants as
select * from information_schema.routine_privileges where grantee <> 'PUBLIC' or pg_has_role(grantor, 'usage');

create view information_schema.foreign_tables as
select current_database() as foreign_table_catalog, r.nspname as foreign_table_schema, r.relname as foreign_table_name,
       current_database() as foreign_server_catalog, s.srvname as foreign_server_name
from pg_foreign_table t join information_schema._gpgo_relations r on r.oid = t.ftrelid join pg_foreign_server s on s.oid = t.ftserver;

create view information_schema.usage_privileges as
with usable (namespace, name, kind, owner, acl) as (
    select typnamespace, typname, 'DOMAIN', typowner, coalesce(typacl, acldefault('T', typowner)) from pg_type where typtype = 'd'
    union all
    select relnamespace, relname, 'SEQUENCE', relowner, relacl from pg_class where relkind = 'S')
select pg_get_userbyid(g.grantor) as grantor, case when g.grantee = 0 then 'PUBLIC' else pg_get_userbyid(g.grantee) end as grantee,
       current_database() as object_catalog, n.nspname as object_schema, u.name as object_name, u.kind::varchar as object_type,
       'USAGE'::varchar as privilege_type, (case when g.is_grantable or g.grantee = u.owner then 'YES' else 'NO' end)::varchar as is_grantable
from usable u join pg_namespace n on n.oid = u.namespace, aclexplode(u.acl) g
where g.privilege_type = 'USAGE' and (g.grantee = 0 or pg_has_role(g.grantor, 'usage') or pg_has_role(g.grantee, 'usage'))
union all
select pg_get_userbyid(collowner), 'PUBLIC', current_database(), nspname, collname, 'COLLATION', 'USAGE', 'NO'
from pg_collation join pg_namespace n on n.oid = collnamespace;

create view information_schema.role_usage_grants as
select * from information_schema.usage_privileges where grantee <> 'PUBLIC' or pg_has_role(grantor, 'usage');

create view information_schema.udt_privileges as
select pg_get_userbyid(g.grantor) as grantor, case when g.grantee = 0 then 'PUBLIC' else pg_get_userbyid(g.grantee) end as grantee,
       current_database() as udt_catalog, n.nspname as udt_schema, t.typname as udt_name, 'TYPE USAGE'::varchar as privilege_type,
       (case when g.is_grantable or g.grantee = t.typowner then 'YES' else 'NO' end)::varchar as is_grantable
from pg_type t join pg_namespace n on n.oid = t.typnamespace, aclexplode(coalesce(t.typacl, acldefault('T', t.typowner))) g
where t.typtype = 'c' and (g.grantee = 0 or pg_has_role(g.grantor, 'usage') or pg_has_role(g.grantee, 'usage'));

create view information_schema.role_udt_grants as
select * from information_schema.udt_privileges where grantee <> 'PUBLIC' or pg_has_role(grantor, 'usage');

create view information_schema.administrable_role_authorizations as
select * from information_schema.applicable_roles where is_grantable = 'YES';

create view information_schema.column_column_usage as
select current_database() as table_catalog, r.nspname as table_schema, r.relname as table_name, used.attname as column_name,
       generated.attname as dependent_column
from information_schema._gpgo_relations r
join pg_attrdef e on e.adrelid = r.oid
join pg_attribute generated on generated.attrelid = r.oid and generated.attnum = e.adnum
join pg_depend d on d.classid = 'pg_attrdef'::regclass and d.objid = e.oid and d.refobjid = r.oid and d.deptype = 'n'
join pg_attribute used on used.attrelid = r.oid and used.attnum = d.refobjsubid
where r.owned;

create view information_schema.view_routine_usage as
select distinct current_database() as table_catalog, vn.nspname as table_schema, v.relname as table_name,
       current_database() as specific_catalog, n.nspname as specific_schema, (p.proname || '_' || p.oid)::name as specific_name
from pg_class v
join pg_namespace vn on vn.oid = v.relnamespace
join pg_rewrite w on w.ev_class = v.oid
join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = w.oid and d.refclassid = 'pg_proc'::regclass
join pg_proc p on p.oid = d.refobjid
join pg_namespace n on n.oid = p.pronamespace
where v.relkind = 'v' and pg_has_role(p.proowner, 'usage');

create view information_schema.triggered_update_columns as
select current_database() as trigger_catalog, nspname as trigger_schema, tgname as trigger_name,
       current_database() as event_object_catalog, nspname as event_object_schema, relname as event_object_table, attname as event_object_column
from pg_trigger join pg_class c on c.oid = tgrelid join pg_namespace n on n.oid = relnamespace
join pg_attribute on attrelid = tgrelid and attnum = any (tgattr)
where not pg_is_other_temp_schema(n.oid)
  and (pg_has_role(relowner, 'usage') or has_column_privilege(c.oid, attnum, 'insert, update, references'));
