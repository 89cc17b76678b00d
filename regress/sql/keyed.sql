-- requires: gpgo
create table trips (id int, city text, version int, fare numeric)
with (record_key = 'id', partition_path = 'city', ordering_field = 'version');

-- The greater version wins, NULL loses, and a tie goes to the later write.
insert into trips values (1, 'a', 1, 10), (2, 'a', 5, 20), (2, 'a', 4, 21), (2, 'a', null, 22), (1, 'a', 1, 11), (1, 'b', null, 12);
insert into trips values (1, 'a', 0, 13), (2, 'a', 5, 23), (1, 'b', null, 14), (3, null, 1, 30) returning *;
copy trips from stdin csv;
3,,2,31
3,,2,32
\.
select *, _hoodie_record_key, _hoodie_partition_path, record_key(trips), partition_path(trips) from trips;
insert into trips values (null, 'a', 1, 1);
update trips set version = 0, fare = 24 where id = 2;
update trips set city = 'a' where city = 'b';
delete from trips where id = 3;
insert into trips values (3, null, -1, 33);
insert into trips values (3, null, -5, 34) on conflict (id, city) do update set fare = trips.fare + 100 returning *;

-- History
create table instants as select row_number() over (order by instant) n, instant from table_timeline('trips');
select n, action, inserted, updated, deleted, instant ~ '^\d{17}$' as digits from table_timeline('trips') join instants using (instant);
select id, city, n, _hoodie_commit_seqno like instant || '%' as seqno from trips join instants on instant = _hoodie_commit_time;
select * from table_as_of('trips', (select instant from instants where n = 2));
select n, count(*), sum(fare) from instants, table_as_of('trips', instant) group by n;
select count(*) from table_as_of('trips', now());
select count(*) from table_as_of('trips', '2001-01-01 00:00'::timestamp);
vacuum trips;
prepare since (text, text) as select id, city, fare, _hoodie_record_key from table_changes('trips', 'latest_state', $1, $2);
execute since ('earliest', '9999-01-01');
select instant as first from instants where n = 1 \gset
select instant as fourth from instants where n = 4 \gset
execute since (:'first', :'fourth');
truncate trips;
select n, op, before, after from table_changes('trips', 'cdc', :'first') left join instants using (instant);
select * from table_as_of('trips', 'yesterday evening');
select * from table_changes('trips', 'all', 'earliest');
select * from table_timeline('instants');
alter table trips set (retain_commits = 2, retain_for = '0');
vacuum trips;
select count(*) from table_timeline('trips');
select op, count(*) from table_changes('trips', 'cdc', 'earliest') group by op;

-- Identity is the typed columns, not their text.
create table pairs (a text, b text, n int) with (primaryKey = 'a, b', type = 'cow', hoodie.populate.meta.fields = false);
insert into pairs values ('x,b:y', 'z', 1), ('x', 'y,b:z', 2), ('x', null, 3), ('x', '__null__', 4), ('x', null, 5);
select n, record_key(pairs), partition_path(pairs), _hoodie_record_key, _hoodie_commit_time from pairs;
select sum(live_rows), sum(total_rows), bool_and(file_name like '%.parquet') from table_files('pairs');
select * from table_changes('pairs', 'latest_state', 'earliest');
alter table pairs set (populate_meta_fields = true);
alter table pairs set (record_key = 'a');
alter table pairs drop column b;
alter table pairs alter column a type varchar(5);

-- A global index moves a row between partitions; a time is its formatted text.
create table events (id int, at timestamptz, kind text)
with (record_key = 'id', partition_path = 'kind, at:timestamp', index_type = 'global_simple', cluster_by = 'at');
create table daily (id int, at timestamp) with (record_key = 'id', partition_path = 'at:timestamp', partition_format = 'yyyy-MM');
insert into events values (1, '2024-03-01 23:30-02', 'x'), (2, '2024-03-02 01:00+00', 'x'), (3, '2024-03-02 01:00+00', 'y');
insert into events values (3, '2024-04-05 12:00+00', 'x');
insert into daily values (1, '2024-03-01'), (1, '2024-03-31'), (1, '2024-04-01');
select * from daily;
cluster events;
select partition_path, sum(live_rows) from table_files('events') group by 1;
alter table events set (populate_meta_fields = false);
select id, partition_path(e), _hoodie_partition_path from events e;

-- A small partition has one file, however many segments there are.
create table spread (id int, part int) with (record_key = 'id', partition_path = 'part');
insert into spread select g, least(g / 100, 2) from generate_series(0, 9999) g;
vacuum spread;
select partition_path, count(*) = 1 as one_file, sum(live_rows) from table_files('spread') where partition_path < '2' group by 1;
select count(*), count(distinct a.id) from spread a join spread b using (id);
drop table spread;

-- RETURNING has the meta fields that do not wait for the commit.
insert into daily values (2, '2024-05-06') returning _hoodie_record_key, _hoodie_partition_path;
delete from daily where id = 2 returning _hoodie_commit_time;
update events set kind = 'z' where id = 1 returning _hoodie_record_key;

-- A rewrite of an empty table leaves no instant, and the present can still be read.
truncate daily;
alter table daily add column n serial;
select * from table_as_of('daily', now());

create table bad (a int) with (record_key = 'b');
create table bad (a int) with (record_key = 'a', index_type = 'bloom');
create table bad (a int) with (partition_path = 'a');
create table bad (a int) with (record_key = 'a', partition_path = 'a:timestamp');
create table bad (a int) with (record_key = 'a', hoodie.no.such = 1);
drop table trips, instants, pairs, events, daily;

-- An ordering field compares by bytes, so it takes no collation that would be ignored.
CREATE TABLE collated (id int, version text COLLATE "de-x-icu") WITH (record_key = id, ordering_field = version);
