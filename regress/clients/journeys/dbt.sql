-- The kinds of statement in a dbt build. The second run finds the first one's relations and swaps them.
select current_database() as db \gset
select distinct nspname from pg_namespace;
create schema if not exists "analytics";
select :'db' as database, tablename as name, schemaname as schema, 'table' as type from pg_tables where schemaname ilike 'analytics'
union all select :'db', viewname, schemaname, 'view' from pg_views where schemaname ilike 'analytics'
union all select :'db', matviewname, schemaname, 'materialized_view' from pg_matviews where schemaname ilike 'analytics';
select count(*) > 0 as built from pg_tables where schemaname = 'analytics' \gset

-- Which views read which relations.
select count(*) = 0 or count(*) = 1 and min(dependent.relname) = 'big_orders' as known
from (select distinct r.ev_class, d.refobjid from pg_rewrite r join pg_depend d on d.objid = r.oid where r.ev_class <> d.refobjid) edge
join pg_class dependent on dependent.oid = edge.ev_class and dependent.relkind in ('m', 'v')
join pg_class referenced on referenced.oid = edge.refobjid
join pg_namespace n on n.oid = referenced.relnamespace and n.nspname not like 'pg\_%' and n.nspname <> 'information_schema'
having count(*) = :'built'::bool::int \gset

-- A table model.
begin;
create table :"db"."analytics"."orders__dbt_tmp" as (select g as id, g * 10.5 as amount from generate_series(1, 10) g);
\if :built
alter table :"db"."analytics"."orders" rename to "orders__dbt_backup";
\endif
alter table :"db"."analytics"."orders__dbt_tmp" rename to "orders";
create unique index if not exists "orders_id" on :"db"."analytics"."orders" (id);
comment on table :"db"."analytics"."orders" is $dbt_comment$Orders, one in a row$dbt_comment$;
select grantee, privilege_type from information_schema.role_table_grants
where grantor = current_role and grantee != current_role and table_schema = 'analytics' and table_name = 'orders';
grant select on :"db"."analytics"."orders" to public;
commit;
drop table if exists :"db"."analytics"."orders__dbt_backup" cascade;

-- A view model.
begin;
create view :"db"."analytics"."big_orders__dbt_tmp" as (select * from :"db"."analytics"."orders" where amount > 50);
alter table :"db"."analytics"."big_orders__dbt_tmp" rename to "big_orders";
commit;

-- An incremental model.
begin;
\if :built
create temporary table "history__dbt_tmp" as (select id + 5 as id, amount from :"db"."analytics"."orders");
select column_name, data_type, character_maximum_length, numeric_precision, numeric_scale
from information_schema.columns where table_name = 'history__dbt_tmp' order by ordinal_position;
delete from :"db"."analytics"."history" where (id) in (select (id) from "history__dbt_tmp");
insert into :"db"."analytics"."history" ("id", "amount") (select "id", "amount" from "history__dbt_tmp");
\else
create table :"db"."analytics"."history" as (select * from :"db"."analytics"."orders");
\endif
commit;

-- Tests and documentation. Each \gset fails unless its query has one row.
select 1 as passed from analytics.history having count(*) = count(distinct id) and count(*) = 10 + 5 * :'built'::bool::int \gset
select 1 as passed from analytics.big_orders having count(*) = 6 \gset
select pg_catalog.format_type(a.atttypid, a.atttypmod) as type, d.description
from pg_catalog.pg_namespace n join pg_catalog.pg_class c on c.relnamespace = n.oid join pg_catalog.pg_attribute a on a.attrelid = c.oid
join pg_catalog.pg_description d on d.objoid = c.oid and d.objsubid = 0
where not pg_is_other_temp_schema(n.oid) and c.relpersistence in ('p', 'u') and n.nspname = 'analytics' and a.attname = 'amount' \gset
