-- This script wrote the directory "data". The server restarts at each \connect.
\connect postgres
create role readers;
create role ann login createdb createrole noinherit replication bypassrls connection limit 3 valid until '2100-01-01 00:00+00'
    password 'SCRAM-SHA-256$4096:c2FsdHNhbHRzYWx0c2FsdA==$AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=:ICEiIyQlJicoKSorLC0uLzAxMjM0NTY3ODk6Ozw9Pj8=';
grant readers to ann with admin true, inherit true;
create database second owner ann;
alter database second set search_path = public, shop;
alter database second connection limit 20;
create database closed allow_connections false;
alter role ann set datestyle = 'SQL, DMY';
alter role ann in database second set timezone = 'Asia/Tokyo';
revoke temporary on database second from public;
create schema shop authorization ann;
grant usage on schema shop to readers;
alter default privileges in schema shop grant select on tables to readers;
comment on schema shop is 'What is sold, in «Ünïcode»';

-- Every type, in files and in the tail.
create type mood as enum ('sad', 'happy');
alter type mood add value 'calm' before 'happy';
create type pair as (n int, label text, moods mood[]);
create domain positive as int not null default 1 constraint above_zero check (value > 0);
create domain code as varchar(8);
create view samples as select g as id,
    g % 2 = 0 as a_bool, (g * 500 - 9000)::int2 as an_int2, g * -40000003 as an_int4, g * 123456789012345678 as an_int8,
    (g / 7.0)::float4 as a_float4, case g when 1 then 'NaN' when 2 then '-Infinity' when 3 then '-0' else g / 7.0::float8 end as a_float8,
    (g * 1.25)::numeric(12, 2) as a_scaled, case g when 1 then 'NaN' when 2 then 'Infinity' else ('-3.50e' || 2 * g - 40)::numeric end as a_numeric,
    repeat('é', g) as a_text, 'one of ' || g % 3 as a_repeated_text, ('v' || g)::varchar(5) as a_varchar, ('c' || g)::char(5) as a_char,
    ('n' || g)::name as a_name, chr(64 + g)::"char" as a_byte, decode('00' || md5(g::text), 'hex') as a_bytea, md5(g::text)::uuid as a_uuid,
    ('{"b": [1.50, null, true], "a": "' || g || '"}')::jsonb as a_jsonb,
    case g when 1 then 'infinity' else date '2000-01-01' + (g - 30) * 25000 end as a_date, time '00:00:00.000001' + g * interval '17 minutes' as a_time,
    timetz '12:00+05:30' + g * interval '1 minute' as a_timetz,
    case g when 1 then '-infinity' else timestamp '1969-12-01 01:02:03.456789' + g * interval '100 days' end as a_timestamp,
    timestamptz '2024-03-31 00:30+00' + g * interval '1 hour' as a_timestamptz, g * interval '1 month -2 days 3.5 seconds' as an_interval,
    g::bit(9) as a_bit, (g::bit(6) || b'1')::varbit as a_varbit, g::oid as an_oid, (enum_range(null::mood))[1 + g % 3] as a_mood, row(g, nullif('l' || g, 'l2'), '{happy,sad}')::pair as a_pair, ('d' || g)::code as a_code,
    array[[g, null], [3, 4]] as a_matrix, array['a', null, g::text] as texts, array[g / 4.0, 1e30] as numerics, '[0:1]={2000-01-01,infinity}'::date[] as dates,
    array[row(g, 'x', null)::pair] as pairs,
    ('{"b":  1, "b": ' || g || '}')::json as a_json, ('$.a[' || g || '] ? (@ > 1)')::jsonpath as a_jsonpath,
    'pg_class'::regclass as a_regclass, 'mood'::regtype as a_regtype, 'shop'::regnamespace as a_regnamespace, 'ann'::regrole as a_regrole,
    g::text::xid as an_xid, g::text::xid8 as an_xid8, ('(' || g || ',2)')::tid as a_tid,
    '1 2'::int2vector as an_int2vector, '3 4'::oidvector as an_oidvector, 'ann=r/postgres'::aclitem as an_aclitem
from generate_series(1, 50) g;
create table everything as select * from samples where id <= 30
distributed by (a_bool, an_int2, an_int4, an_int8, a_float4, a_float8, a_scaled, a_numeric, a_text, a_varchar, a_char, a_name, a_byte, a_bytea, a_uuid,
    a_jsonb, a_date, a_time, a_timetz, a_timestamp, a_timestamptz, an_interval, a_bit, a_varbit, an_oid, a_mood, a_pair, a_code, a_matrix, texts, numerics, dates, pairs);
insert into everything (id) values (0);
create incremental materialized view every_key as
    select distinct a_bool, an_int2, an_int4, an_int8, a_float4, a_float8, a_scaled, a_numeric, a_text, a_varchar, a_char, a_name, a_byte, a_bytea, a_uuid,
        a_jsonb, a_date, a_time, a_timetz, a_timestamp, a_timestamptz, an_interval, a_bit, a_varbit, an_oid, a_mood, a_pair, a_code, a_matrix, texts, numerics, dates, pairs
    from everything;
create incremental materialized view every_aggregate as
    select a_repeated_text, count(*), count(distinct a_mood) as moods, count(*) filter (where a_bool) as evens, bool_and(a_bool), bool_or(a_bool),
        sum(an_int2) as s2, sum(an_int4) as s4, sum(an_int8) as s8, sum(a_scaled) as ss, sum(a_numeric) as sn, sum(an_interval) as si, sum(distinct id % 5) as sd,
        sum(id::float4) as sf4, sum(id / 8.0::float8) as sf8, sum(a_float8) filter (where id in (1, 2, 6)) as specials,
        avg(an_int4) as a4, avg(an_int8) as a8, avg(a_scaled) as an, avg(id::float8) as af, avg(an_interval) as ai,
        var_samp(id), var_pop(a_scaled), stddev_samp(an_int8), round(stddev_pop(id::float8)::numeric, 6) as df,
        min(a_text), max(a_numeric), min(a_timestamp) as earliest, max(an_interval) as longest, max(a_mood) as best, min(a_float4) as least
    from everything group by a_repeated_text;

-- A load that goes straight to files, with deletes in its own commit and after it, and columns that come and go.
begin;
create table loaded (id int primary key, doomed text, n smallint) distributed randomly;
insert into loaded select g, 'x', g % 7 from generate_series(1, 4500) g;
commit;
begin;
create table own_deletes (id int) with (appendonly = true, orientation = column);
insert into own_deletes select g from generate_series(1, 4500) g;
delete from own_deletes where id % 20 = 0;
commit;
create table truncated as select 1 as n;
truncate truncated;
insert into truncated values (2);
alter table truncated alter n type text;

-- Constraints, indexes, sequences, functions and views.
create sequence shop.tickets as smallint start 100 increment -5 minvalue 10 maxvalue 100 cache 1 cycle;
create sequence restarted;
alter sequence restarted restart 42;
create function shop.tax(amount numeric, rate numeric default 0.25) returns numeric language sql immutable strict as 'select amount * rate';
create function shop.total(variadic xs int[]) returns bigint language sql stable as 'select sum(x) from unnest(xs) x';
create function shop.squares(upto int) returns table (n int, square int) language sql as 'select g, g * g from generate_series(1, upto) g';
create function shop.split(x int, out tens int, out ones int) language sql as 'select x / 10, x % 10';
create function round(text) returns text language sql immutable return '(' || $1 || ')';
create table object_names as select 'shop.tax'::regproc, 'shop.tax(numeric, numeric)'::regprocedure, 950::regcollation,
    0::regoper, 0::regoperator, null::pg_node_tree, 'md5(text)'::regprocedure as built_in;
create table shop.regions (id int, country text, primary key (id, country)) distributed replicated;
create table shop.customers (
    id serial primary key, email text not null, region int, country text, rank positive, nick text unique nulls not distinct deferrable initially deferred,
    foreign key (region, country) references shop.regions match full on update cascade on delete set null);
create unique index one_email on shop.customers (lower(email)) where rank < 10;
create index by_rank on shop.customers (rank desc nulls last) include (email);
create index by_nick on shop.customers using hash (nick);
create index by_prefix on shop.customers (email text_pattern_ops) with (fillfactor = 70);
create table shop.orders (
    id bigint generated always as identity primary key, customer int references shop.customers on delete cascade,
    ticket int default nextval('shop.tickets'), amount numeric(10, 2) check (amount >= 0), tax numeric generated always as (shop.tax(amount)) stored,
    placed timestamptz default '2024-06-01 12:00+02', line int generated by default as identity (start 7)) distributed by (customer);
create unlogged table shop.sales (id int, day date) distributed by (id)
    partition by range (day) (start (date '2024-01-01') end (date '2024-03-01') every (interval '1 month'));
insert into shop.regions values (1, 'no'), (2, 'it');
insert into shop.customers (email, region, country, nick) values ('Ann@example.org', 1, 'no', 'a'), ('bob@example.org', 2, 'it', null), ('cy@example.org', null, null, 'c');
insert into shop.orders (customer, amount) values (1, 10), (1, 2000), (2, 5.5), (3, 0);
insert into shop.sales values (1, '2024-02-29');
alter domain positive add constraint small check (value < 100) not valid;
comment on constraint small on domain positive is 'Added later';
create table nested as select r as region, array[1, 2]::positive[] as ranks from shop.regions r;
alter table shop.orders add constraint modest check (amount < 1000) not valid;
create view shop.bills with (security_invoker = true) as
    select c.*, o.amount, round(c.email) as masked, round(o.tax) as tax, shop.total(1, c.id), (shop.split(o.ticket)).tens, 'calm'::mood as mood
    from shop.customers c join shop.orders o on o.customer = c.id where o.placed > '2024-01-01 00:00+01';
create view shop.norway as select * from shop.regions where country = 'no' with local check option;
create index by_tags on everything using gin (texts);
create view shop.squared as select * from shop.squares(3);
create view own_tables as select t.tablename, c.relkind, i.table_type
    from pg_tables t join pg_class c on c.relname = t.tablename join information_schema.tables i on i.table_name = t.tablename where t.schemaname = 'shop';
create materialized view shop.snapshot as select customer, sum(amount) from shop.orders group by 1;
create materialized view shop.unfilled as select * from shop.regions with no data;
alter table shop.customers rename email to address;
alter table shop.customers add joined date default '2020-02-02';
alter function shop.total rename to add_up;
create type size as enum ('small');
create view sizes as select 'small'::size, 'size'::regtype::text as name;
alter type size rename value 'small' to 'tiny';
grant update (amount), insert (customer, amount) on shop.orders to readers;
grant all on shop.regions to ann with grant option;
grant usage on sequence shop.tickets to readers;
revoke execute on function shop.tax from public;
revoke usage on type pair from public;
comment on table shop.orders is 'One row for each sale';
comment on column shop.orders.amount is 'Without tax';

-- Keyed tables, with history in files and in the tail.
create table trips (id int, leg int, city text, at timestamptz, version int, fare numeric)
with (record_key = 'id, leg', partition_path = 'city, at:timestamp', partition_format = 'yyyy-MM', ordering_field = 'version', index_type = 'global_simple',
    cluster_by = 'fare', retain_commits = 1000, retain_for = '3 days');
insert into trips select g, nullif(g % 2, 0), 'c' || g % 2, '2024-01-31 23:00+00', 1, g from generate_series(1, 12) g;
insert into trips values (1, 1, 'moved', '2024-02-01 00:00+00', 2, 100), (2, null, 'c0', null, 0, 200);
delete from trips where id = 3;
create table visits with (record_key = 'id', partition_path = 'day') as select g as id, g % 2 as day from generate_series(1, 4200) g;
create table meters (id text, reading int) with (record_key = 'id', table_type = 'copy_on_write', populate_meta_fields = false);
insert into meters values ('a', 1), ('b', 2);
insert into meters values ('a', 3);
create table cleaned (id int, n int) with (record_key = 'id', retain_commits = 2, retain_for = '0');
insert into cleaned values (1, 1), (2, 1);
insert into cleaned values (1, 2);
insert into cleaned values (1, 3);
insert into cleaned values (2, 2);
vacuum cleaned;

-- An incremental view for each operator.
create table facts (k int, n int, at timestamp);
create table dims (k int, label text);
insert into facts select nullif(g % 6, 0), g % 9, timestamp '2024-01-01' + g * interval '25 minutes' from generate_series(1, 40) g;
insert into dims values (1, 'one'), (2, 'two'), (3, 'three'), (9, 'nine');
create incremental materialized view v_filter as select k, n * 2 as twice from facts where n > 2 union all values (0, 0);
create incremental materialized view v_except as select k from facts except select k from dims;
create incremental materialized view v_global as select count(*), max(n) from facts;
create incremental materialized view v_inner as select label, n from facts join dims using (k);
create incremental materialized view v_left as select f.k, label from facts f left join dims d on d.k = f.k and f.n > d.k;
create incremental materialized view v_full as select n, label from facts full join dims using (k);
create incremental materialized view v_semi as select * from dims d where exists (select from facts f where f.k = d.k and n = 7);
create incremental materialized view v_anti as select * from facts f where not exists (select from dims d where d.k = f.k);
create incremental materialized view v_mark as select k, k not in (select k from facts where n = 6) as absent from dims;
create incremental materialized view v_single as select n, (select label from dims d where d.k = f.k) from facts f;
create incremental materialized view v_tumbling as select k, date_bin('3 hours', at, '2024-01-01'), sum(n) from facts group by 1, 2;
create incremental materialized view v_hopping as select w, count(*) from facts, hop(at, '2 hours', '4 hours') w group by w;
create incremental materialized view v_window_join as
    select a.n, b.n as other from facts a join facts b on a.k = b.k and date_trunc('hour', a.at) = date_trunc('hour', b.at);
create incremental materialized view v_top as select * from (
    select k, n, row_number() over w, rank() over w, dense_rank() over w from facts window w as (partition by k order by n desc)) s where rank <= 3;
create incremental materialized view v_of_view as select label, sum(n) from v_inner group by label;
create unique index on v_of_view (label);
create incremental materialized view v_of_keyed as select city, sum(fare) from trips group by city;
checkpoint;

-- Stored views know built-in relations and their columns by number.
create schema witness;
create view witness.builtin_columns as
    select c.oid, relname, attnum, attname, atttypid from pg_class c join pg_attribute on attrelid = c.oid where c.oid < 16384;
create table witness.builtin_columns_then as table witness.builtin_columns distributed replicated;
checkpoint;

\connect second
create table facts (k text primary key);
insert into facts values ('another database');
create incremental materialized view counted as select count(*) from facts;

\connect postgres
insert into everything select * from samples where id between 31 and 40;
insert into everything (id) values (-1);
delete from everything where id in (5, 35);
delete from loaded where id % 50 = 0;
alter table loaded drop doomed, add since date default '1999-12-31', add note text;
update loaded set note = 'changed' where id < 4;
update trips set fare = fare + 0.5 where id in (4, 5);
delete from trips where id = 5;
insert into facts values (2, 8, '2023-12-31 23:59'), (null, null, null);
delete from facts where n = 1;
select nextval('shop.tickets');
