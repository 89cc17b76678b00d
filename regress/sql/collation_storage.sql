-- requires: gpgo
-- Bounds, indexes and top-N cutoffs are in the order of bytes, and must not decide what a collation orders. Each query yields true.
create collation ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
create table words (id int primary key, w text collate "en-x-icu", loose text collate ci, rank int) distributed by (w);
insert into words select i, w, w, i % 20000 / 5000 * 5000 + i % 5000
from generate_series(0, 39999) i, lateral (select translate((array['a', 'b', 'é', 'z'])[i % 20000 / 5000 + 1], case when i < 20000 then 'abéz' else '' end, 'ABÉZ') || to_char(i % 5000, 'FM0000') w) s
order by w;
create index on words (w);
create index on words (loose);
vacuum words;
select count(*) = 10000 as range from words where w < 'b';
select count(*) = 10000 as between from words where w between 'c' and 'f';
select count(*) = 20000 as bytes from words where w collate "C" < 'a' or w collate "C" >= 'É' and w collate "C" < 'é';
select count(*) = 10000 as loose_range from words where loose < 'b';
set enable_seqscan = off;
select count(*) = 4 as index_range from words where w >= 'b0001' and w < 'b0003';
select count(*) = 1 as index_lookup from words where w = 'b0001';
select count(*) = 2 as loose_lookup from words where loose = 'b0001';
select count(*) = 4 as loose_index_range from words where loose >= 'B0001' and loose < 'b0003';
select count(*) = 1 as bytes_lookup from words where loose collate "C" = 'b0001';
select array(select w from words order by w limit 3) = '{a0000,A0000,a0001}' as first;
select array(select w from words order by w desc limit 3) = '{Z4999,z4999,Z4998}' as last;
select array(select rank from words order by loose desc limit 3) = '{19999,19999,19998}' as loose_last;
reset enable_seqscan;
select array(select w from words order by w desc limit 3) = '{Z4999,z4999,Z4998}' as last;
select array(select rank from words order by loose desc limit 3) = '{19999,19999,19998}' as loose_last;
select bool_and(rank = (n - 1) / 2) as sorted from (select rank, row_number() over (order by w) n from words) s;
select min(w) = 'a0000' and max(w) = 'Z4999' as extremes from words;
-- Placement follows equality.
create table by_loose as select loose, id from words distributed by (loose);
select count(*) = 80000 as joined from by_loose b join words w on b.loose = w.w collate ci;
select count(*) = 40000 as joined_bytes from by_loose b join words w on b.loose collate "en-x-icu" = w.w;
select count(*) = 2 as direct from by_loose where loose = 'z0007';
select count(*) = 1 as direct_bytes from by_loose where loose collate "C" = 'Z0007';
select count(*) = 2 as direct_loose from words where w collate ci = 'z0007';
select count(*) = 20000 as grouped from (select w collate ci from words group by 1) s;
-- Keyed tables. An ordering field compares by bytes, as in Hudi.
create table accounts (name text collate ci, version text, n int) with (record_key = 'name', ordering_field = 'version');
insert into accounts values ('Ann', 'B', 1), ('ann', 'a', 2);
insert into accounts values ('ANN', 'a', 3);
select array_agg(n) = '{3}' as latest from accounts;
-- Incremental views.
create table names (g text collate ci, name text collate "sv-x-icu");
create incremental materialized view spans as select g, count(*), min(name), max(name) from names where name > 'b' group by g;
create incremental materialized view firsts as select name from (select name, row_number() over (partition by g order by name) n from names) s where n <= 2;
insert into names values ('x', 'Öl'), ('X', 'zon'), ('x', 'Älg'), ('X', 'Apa'), ('x', 'bil'), ('x', 'Cykel');
select array_agg((count, min, max)::text) = '{"(5,bil,Öl)"}' as spans from spans;
select array_agg(name order by name) = '{Apa,bil}' as firsts from firsts;
delete from names where name in ('Öl', 'bil');
select array_agg((count, min, max)::text) = '{"(3,Cykel,Älg)"}' as spans from spans;
select array_agg(name order by name) = '{Apa,Cykel}' as firsts from firsts;
