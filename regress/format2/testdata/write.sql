
-- With format 1's script before it, this one wrote the directory "data". It has what is new in format 2.
\connect postgres
create resource queue nightly with (active_statements = 3, memory_limit = '200MB', max_cost = 1e9, priority = low);
create resource group reports with (concurrency = 5, memory_limit = 25, cpu_rate_limit = 20);
create role loader resource queue nightly in role pg_read_server_files;
create role analyst resource group reports;
create database swedish template template0 locale_provider icu icu_locale 'sv';
create schema later;
grant usage on schema later to analyst;
set search_path = later, public;
create extension citext schema later;
create extension hstore schema later;
create extension btree_gist schema later;
create extension postgres_fdw;
create collation caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);

-- The new types, in a file and in the tail, as keys of placement, of an index and of a view's state.
create type span as range (subtype = float8, multirange_type_name = spans);
create view new_samples as select g as id,
    ('10.0.' || g || '.1/24')::inet as an_inet, ('2001:db8:' || g || '::/48')::cidr as a_cidr, ('08:00:2b:01:02:' || 10 + g)::macaddr as a_macaddr,
    ('08:00:2b:01:02:03:04:' || 10 + g)::macaddr8 as a_macaddr8, (g * -1.25)::money as a_money, int4range(g, g * 2) as a_range,
    tstzrange('2024-01-01 00:00+00', null, '(]') as an_open_range, nummultirange(numrange(g, g + 0.5), numrange(100, null)) as a_multirange,
    span(g, 99) as a_span, to_tsvector('english', g || ' fat cats') as a_tsvector, ('fat & !r' || g || ':*')::tsquery as a_tsquery,
    ('0/' || g)::pg_lsn as an_lsn, ('Ann' || g)::citext as a_citext, hstore('k', g::text) as an_hstore, ('ÄB' || g) collate caseless as a_caseless,
    (chr(228 + g % 3) || g) collate "sv-x-icu" as a_swedish,
    xmlelement(name n, g) as an_xml, point(g, -0.5) as a_point, box(point(0, 0), point(g, g)) as a_box, ('c' || g)::refcursor as a_refcursor
from generate_series(1, 20) g;
create table new_types as select * from new_samples where id <= 10
distributed by (an_inet, a_cidr, a_macaddr, a_macaddr8, a_money, a_range, a_multirange, a_span, an_lsn, a_citext, a_caseless, a_swedish);
create incremental materialized view new_keys as
    select distinct an_inet, a_cidr, a_macaddr, a_macaddr8, a_money, a_range, a_multirange, a_tsvector, a_tsquery, an_lsn, an_hstore from new_types;
create incremental materialized view new_order as select min(a_swedish), max(a_swedish), count(distinct a_caseless) as names, sum(a_money) from new_types;
create table indexed (id int primary key, email citext unique, name text collate caseless unique, n int);
create index on indexed ((n * 2)) where n > 0;
insert into indexed select g, 'User' || g, 'Name' || g, g % 100 from generate_series(1, 4200) g;
create statistics related (dependencies) on id, n from indexed;
create table bookings (room int, during int4range, exclude using gist (room with =, during with &&));
insert into bookings values (1, '[1,5)');
create table pairs of pair (n primary key);
create table tuned (id int primary key, page text encoding (compresstype = zstd), parent int references tuned on delete set null (parent))
with (appendonly = true, orientation = column, compresslevel = 3) distributed by (id);
alter table tuned alter page set statistics 7, alter page set storage external, replica identity full, cluster on tuned_pkey;
insert into tuned values (1, 'a', null), (2, 'b', 1);

-- Partitions in both spellings.
create table events (id int, day date, region text) distributed by (id) partition by range (day)
    subpartition by list (region) subpartition template (subpartition eu values ('de', 'fr'), default subpartition rest)
    (partition m start (date '2024-01-01') end (date '2024-03-01') every (interval '1 month'));
create table shards (id int primary key, v text) partition by hash (id);
create table shard0 partition of shards for values with (modulus 2, remainder 0);
create table shard1 (v text, id int not null);
alter table shards attach partition shard1 for values with (modulus 2, remainder 1);
create table initials (name text) partition by list (left(name, 1));
create table initials_a partition of initials for values in ('a', null);
create table initials_rest partition of initials default;
insert into events select g, date '2024-01-01' + g * 5, (array['de', 'no'])[1 + g % 2] from generate_series(1, 10) g;
insert into shards select g, 'v' || g from generate_series(1, 10) g;
insert into initials values ('ann'), ('bo'), (null);
grant select on events to analyst;
create incremental materialized view by_region as select region, count(*) from events group by 1;

-- Routines, triggers and policies.
create table audit (what text);
create function note() returns trigger language plpgsql security definer set search_path = later as $$
begin
    insert into audit values (concat_ws(' ', tg_name, tg_op, tg_argv[0]));
    return new;
end $$;
create procedure tidy(inout removed int default 0) language plpgsql as $$
begin
    delete from later.initials where name is null;
    get diagnostics removed = row_count;
    commit;
end $$;
create function shard_count() returns bigint stable cost 5 parallel safe begin atomic select count(*) from later.shards; end;
create function everywhere() returns setof int language sql execute on all segments as 'select 1';
create function multiply(numeric, numeric) returns numeric language sql immutable strict return $1 * $2;
create aggregate product(numeric) (sfunc = multiply, stype = numeric, initcond = '1', combinefunc = multiply);
create view barrier with (security_barrier) as select product(id) from shards;
create trigger each_row before insert or update of v on shards for each row when (new.id > 5) execute function note('argument');
create trigger each_statement after delete on shards referencing old table as gone for each statement execute function note();
create constraint trigger at_commit after insert on bookings deferrable initially deferred for each row execute function note();
create trigger instead instead of insert on barrier for each row execute function note();
create trigger never after truncate on bookings execute function note();
alter table bookings enable replica trigger never;
alter table shards enable row level security;
create policy even on shards to analyst using (id % 2 = 0) with check (v is not null);
create policy small on shards as restrictive for select using (id < 9);
grant select, insert on shards to analyst;

-- What reaches outside. Nothing here is ever read or written.
create server lake foreign data wrapper s3 options (scope 's3://lake', endpoint 'http://127.0.0.1:9');
create user mapping for loader server lake options (access_key_id 'id', secret_access_key 'secret');
create server cluster foreign data wrapper trino options (url 'http://127.0.0.1:9');
create server elsewhere foreign data wrapper postgres_fdw options (host '127.0.0.1', port '9');
create user mapping for public server elsewhere options (user 'reader');
grant usage on foreign server elsewhere to analyst;
create foreign table remote (id int options (column_name 'key')) server elsewhere options (table_name 'far');
create external table staged (n int) location ('file://localhost/dev/null/in.csv') format 'csv' (header) log errors segment reject limit 10 rows;
create writable external table unloaded (n int) location ('file://localhost/dev/null/out/') format 'parquet';
create table published (n int) with (publish = 'iceberg', publish_location = '/dev/null/published', publish_every = '1 day');
create subscription shop connection 'host=127.0.0.1 port=9' publication one, two with (connect = false, create_tables = true, history = true);
comment on trigger each_row on shards is 'Fires for the larger ids';
checkpoint;

\connect postgres
insert into later.new_types select * from later.new_samples where id between 11 and 15;
delete from later.new_types where id = 3;
delete from later.indexed where id % 1000 = 0;
update later.events set day = day + 31 where id = 1;
