-- Collations of columns, expressions, domains and indexes, and how they are derived.
create table people (id int, plain text, de text collate "de-x-icu", sv varchar(20) collate "sv-x-icu", c text collate "C", pad char(8) collate "en-x-icu");
insert into people select i, n, n, n, n, n from unnest(array['Zebra', 'apple', 'Äpfel', 'Öl', 'ost', 'Apple', 'éclair', null, 'zoo', 'apple']) with ordinality u(n, i);
select column_name, collation_schema, collation_name from information_schema.columns where table_name = 'people' order by ordinal_position;
select plain from people order by plain;
select de from people order by de;
select sv from people order by sv desc nulls last limit 3;
select pad from people order by pad limit 4;
select id from people order by de collate "C", id;
select de collate "sv-x-icu" as x from people order by de limit 3;
select distinct de from people order by 1;
select distinct on (id % 2) id % 2, de from people order by id % 2, de desc nulls last;
select de from people order by de fetch first 2 rows with ties;
select min(plain), max(plain), min(de), max(de), min(sv), max(sv), max(pad), max(plain collate "de-x-icu") from people;
select string_agg(de, ',' order by de), array_agg(distinct sv), string_agg(distinct de, ',' order by de desc) from people;
select percentile_disc(0.3) within group (order by de), mode() within group (order by sv), rank('b') within group (order by de) from people;
select de, rank() over (order by de), min(sv) over (order by id rows 2 preceding) from people order by id;
select de from people where de < 'b' order by id;
select de from people where de between 'APPLE' and 'p' and de <> 'ost' order by id;
select id from people where (de, id) > ('apple', 2) and de < any (array['b', 'a']) order by id;
select count(*) from people a join people b on a.de < b.plain;
select greatest(de, 'b'), least(sv, 'z') from people where id < 5 order by id;
select array[de] from people where id < 5 order by 1;
select row(de, id) from people where id < 5 order by 1;
select max(array[de]), array_sort(array_agg(de)) from people;
select array(select de from people order by de limit 3);
select x from (select de || '!' as x from people) s order by x limit 3;
with w as materialized (select de from people) select de from w union select plain from people order by 1 limit 3;
select x from unnest(array['b', 'A', 'a' collate "en-x-icu"]) x order by x;
-- Derivation.
select collation for (plain) a, collation for (de) b, collation for (de || plain) c, collation for (de || sv) d, collation for (de || sv collate "C") e,
    collation for (lower(sv)) f, collation for (coalesce(plain, de)) g, collation for (de::varchar(3)) h, collation for (id::text) i,
    collation for ((array[de])[1]) j, collation for ((select de)) k, collation for ('x') l, collation for ('x'::name) m from people where id = 1;
select collation for (1);
select de || sv from people where id = 1;
select count(*) from people where de < sv;
select count(*) from people where de = sv;
select count(*) from people where de < sv collate "C";
select lower(de || sv) from people;
select count(*) from (select de from people union all select sv from people) s;
select de collate "C" from people union select sv from people order by 1 limit 2;
select x < y from (select 'a' collate "C" x, 'B' collate "POSIX" y) s;
with recursive r(x) as (select 'a'::text union all select x collate "de-x-icu" from r where false) select * from r;
create table mixed as select de || sv as x from people;
select 1 collate "C";
select 'a' collate "nowhere";
create table bad (a int collate "C");
\set VERBOSITY sqlstate
select de || sv from people order by 1;
select de collate "C" < sv collate "POSIX" from people;
select de from people union select sv from people;
\set VERBOSITY default
-- Case.
select upper('straße' collate "de-x-icu"), lower('ISPARTA' collate "tr-x-icu"), upper('i' collate "tr-x-icu"), lower('ΟΔΟΣ' collate "el-x-icu"),
    initcap('éa éa' collate "fr-x-icu"), 'ı' ilike 'I' collate "tr-x-icu", 'Z' ~<~ 'a' collate "en-x-icu";
-- What keeps a collation.
create view by_name as select de, plain collate "sv-x-icu" as sv from people;
create table copied as select * from by_name;
create table alike (like copied);
select attrelid::regclass, attname, attcollation::regcollation from pg_attribute where attrelid in ('by_name'::regclass, 'copied'::regclass, 'alike'::regclass) and attnum > 0
order by attrelid::regclass::text, attnum;
create or replace view by_name as select plain as de, sv::text from people;
alter table copied alter de type text collate "sv-x-icu", alter sv type text;
select max(de), max(sv) from copied;
create domain german as text collate "de-x-icu";
create type pair as (a text collate "de-x-icu", b int);
select plain::german from people order by 1 limit 2;
select row(plain, id)::pair from people order by 1 limit 2;
create function before(text, text) returns bool language sql as 'select $1 < $2';
create function pl_before(a text, b text) returns bool language plpgsql as 'begin return a < b; end';
create function declared() returns bool language plpgsql as $$declare a text collate "en-x-icu" := 'a'; begin return a < 'B'; end$$;
select before('a', 'B'), before('a' collate "en-x-icu", 'B'), pl_before('a', 'B'), pl_before('a', 'B' collate "en-x-icu"), declared();
create table checked (a text check (a collate "en-x-icu" < 'n'), b text collate "en-x-icu" check (b < 'n'));
insert into checked values ('Z', 'a');
insert into checked values ('a', 'Z');
create index on people (de);
create index on people (plain collate "de-x-icu" desc, lower(de) collate "C");
select pg_get_indexdef(indexrelid) from pg_index where indrelid = 'people'::regclass order by 1;
-- CREATE COLLATION.
create collation phonebook (provider = icu, locale = 'de@collation=phonebook');
create collation natural_order (provider = icu, locale = 'en-u-kn');
create collation upper_first (provider = icu, locale = 'en-u-kf-upper');
create collation no_punctuation (provider = icu, locale = 'en-u-ka-shifted');
create collation copy from "sv-x-icu";
create collation if not exists copy from "C";
select array_agg(x order by x collate phonebook) phonebook, array_agg(x order by x collate natural_order) "natural"
from unnest(array['Göbel', 'Goethe', 'Gold', 'a10', 'a9', 'a09b']) x;
select array_agg(x order by x collate upper_first) upper_first, array_agg(x order by x collate no_punctuation) no_punctuation
from unnest(array['ab', 'Ab', 'a-c', 'a a']) x;
create collation bad (provider = icu);
create collation bad (locale = 'C', deterministic = false);
create collation bad (provider = other, locale = 'C');
create collation bad from "default";
alter collation copy refresh version;
create table uses (a int, b text collate copy);
create view uses_view as select 'a' collate copy as x;
alter collation copy rename to swedish;
comment on collation swedish is 'å comes last';
select collation_schema, collation_name from information_schema.columns where table_name = 'uses' order by ordinal_position;
select obj_description('swedish'::regcollation, 'pg_collation'), collation for (x) from uses_view;
set client_min_messages = warning;
drop collation swedish cascade;
select * from uses;
drop collation if exists swedish;
drop collation swedish;
