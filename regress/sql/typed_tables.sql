-- Typed tables follow their type.
create type entry as (item text, quantity int);
create table wish of entry (item primary key, quantity default 1);
insert into wish values ('ship');
alter table wish add note text;
alter table wish drop quantity;
alter table wish rename item to thing;
alter type entry add attribute note text;
alter type entry add attribute note text cascade;
alter type entry alter attribute quantity type numeric(4, 1) cascade;
alter type entry rename attribute item to thing cascade;
select * from wish;
alter type entry drop attribute quantity cascade;
select * from wish;
select ('a', 'b')::entry, (('a', 'b')::entry).note;
select reloftype::regtype from pg_class where relname = 'wish';
create table other (thing text, remark text);
alter table other of entry;
alter table other rename remark to note;
alter table other of entry;
alter table wish not of;
alter table wish add extra int;
drop type entry cascade;
select relname from pg_class where relname in ('wish', 'other');

-- What only tunes PostgreSQL is kept.
create unlogged table tuned (id serial primary key, body text storage external compression pglz);
alter table tuned alter id set statistics 50, alter id set (n_distinct = -1), replica identity using index tuned_pkey;
alter table tuned alter body set storage sideways;
cluster tuned using tuned_pkey;
select attname, attstattarget, attoptions, attstorage, attcompression from pg_attribute where attrelid = 'tuned'::regclass and attnum > 0;
select indisclustered, indisreplident from pg_index where indrelid = 'tuned'::regclass;
select relname, relpersistence, relreplident from pg_class where relname in ('tuned', 'tuned_id_seq');
alter table tuned set logged, set without cluster, replica identity default;
select indisclustered, indisreplident from pg_index where indrelid = 'tuned'::regclass;
select relname, relpersistence, relreplident from pg_class where relname in ('tuned', 'tuned_id_seq');
create function hinted() returns setof int language sql parallel safe leakproof cost 2.5 rows 3 as 'select 1';
select pg_get_functiondef('hinted'::regproc);

-- A view may call a user's aggregate twice.
create aggregate glued(text) (sfunc = textcat, stype = text);
create view twice as select glued(thing) as a, glued(thing || '!') as b from wish;
select * from twice;

-- Each USING of one statement reads the old row.
create table swapped (k int, a int, b text);
insert into swapped values (0, 1, '2');
alter table swapped alter a type text using b, alter b type int using a;
select * from swapped;
