-- What database browsers read besides the catalogs that psql does.
create domain short as varchar(5) constraint filled check (value <> '');
create type pair as (x numeric(5, 2), y text);
create table t (id int unique nulls not distinct, tags text[], code short);
create function one() returns int language sql immutable as 'select 1';
comment on table t is 'a table';

select * from pg_timezone_names where name in ('UTC', 'Asia/Kolkata', 'America/Argentina/Buenos_Aires') order by 1;
select count(*) > 400, count(now() at time zone lower(name)) = count(*) from pg_timezone_names;
select * from pg_timezone_abbrevs where abbrev in ('PDT', 'CET', 'CEST') order by 1;
select name, setting, min_val, max_val from pg_show_all_settings() where name = 'extra_float_digits';
select ssl, version, encrypted from pg_stat_ssl join pg_stat_gssapi using (pid) where pid = pg_backend_pid();
select inet_server_port()::text = current_setting('port'), pg_basetype('short'), pg_relation_size('t'), pg_relation_size('t', 'fsm');
select obj_description('t'::regclass), obj_description('t'::regclass, 'pg_class'), obj_description('t'::regclass, 'pg_proc');
select 'abs(int)'::regprocedure, 'abs(int8)'::regprocedure = 'abs(int)'::regprocedure, 'pg_catalog.now'::regproc;
select typname, typalign from pg_type where typname in ('bool', 'int2', 'int4', 'int8', 'uuid') order by 1;

select column_name, e.data_type from information_schema.columns c
join information_schema.element_types e on (e.object_name, e.collection_type_identifier) = (c.table_name, c.dtd_identifier)
where table_name = 't';
select constraint_name, nulls_distinct from information_schema.table_constraints where table_name = 't';
select domain_name, character_maximum_length, column_name, constraint_name, check_clause
from information_schema.domains join information_schema.column_domain_usage using (domain_name)
join information_schema.domain_constraints using (domain_name) join information_schema.check_constraints using (constraint_name)
where table_name = 't';
select attribute_name, a.data_type, a.numeric_scale from information_schema.attributes a
join information_schema.user_defined_types on udt_name = user_defined_type_name order by 1;
select routine_body, is_deterministic, type_udt_name, grantee, privilege_type
from information_schema.routines join information_schema.routine_privileges using (routine_name) where routine_name = 'one' order by 4;

create role regress_browser;
create schema own authorization regress_browser;
grant select (tags) on t to regress_browser;
set role regress_browser;
select column_name from information_schema.columns where table_name = 't';
\set VERBOSITY sqlstate
alter schema own rename to other;
reset role;
drop owned by regress_browser;
drop role regress_browser;
