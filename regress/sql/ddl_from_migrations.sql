-- What migration tools and dumps send beyond plain tables: operator classes, hints, and objects within objects.
create table t (a int primary key, b text, c jsonb);
insert into t values (1, 'x'), (2, 'y');
create index by_pattern on t (b text_pattern_ops desc) with (fillfactor = 70);
create index by_path on t using gin (c jsonb_path_ops);
create index by_default on t (a int4_ops, lower(b));
create index on t (b no_such_ops);
create index on t (a text_pattern_ops);
create index on t (b) with (no_such = 1);
select indexdef from pg_indexes where tablename = 't' order by 1;
select attname, opcname, opcdefault from pg_index join pg_attribute on attrelid = indexrelid join pg_opclass o on o.oid = indclass[attnum - 1]
where indrelid = 't'::regclass order by 1, 2;
alter index by_pattern set (fillfactor = 50);
select reloptions from pg_class where relname = 'by_pattern';
alter index by_pattern reset (fillfactor);
create table twin (like t including indexes);
select indexdef from pg_indexes where tablename = 'twin' order by 1;
create table twin_of_index (like t_pkey);

-- Hints change nothing, but must name what exists.
alter table t alter b set statistics 10, cluster on t_pkey, replica identity using index t_pkey, disable trigger all, enable trigger all;
cluster t using t_pkey;
alter table t alter no_such set statistics 10;
alter table t cluster on no_such;
alter table t replica identity using index no_such;
alter table t set access method no_such;
alter table t validate constraint t_pkey;
reindex index t;
reindex table t_pkey;
reindex schema no_such;
vacuum (no_such) t;
analyze (full) t;
drop trigger if exists audit on t;
drop extension if exists hstore;

-- The actions of one statement run in PostgreSQL's order.
create table retyped (a text default 'x');
alter table retyped add constraint k unique (b), add b int, alter a set default 5, alter a type int using a::int, alter a drop default;
insert into retyped default values returning *;
create table bad (ctid int);
create table bad (a setof int);
create table bad (a int collate "C");

create role regress_builder;
create schema nest authorization regress_builder
  create view v as select * from numbered
  create table numbered (n int default nextval('numbers'))
  create index on numbered (n)
  create sequence numbers start 5;
insert into nest.numbered default values;
table nest.v;
show search_path;
select relname, relowner::regrole from pg_class where relnamespace = 'nest'::regnamespace order by 1;
create schema other create table nest.stray (a int);

create type pair as (x int, y text);
comment on column pair.x is 'left';
create table pairs (like pair including comments);
select col_description('pairs'::regclass, 1);
drop table pair;
create domain positive as int constraint above check (value > 0);
alter domain positive rename constraint above to over_zero;
comment on constraint over_zero on domain positive is 'strictly';
select conname, description from pg_constraint c join pg_description on objoid = c.oid where contypid = 'positive'::regtype;
select (-1)::positive;
create domain bad as int not null null;
create domain bad as int default 1 default 2;

-- Stored expressions follow a label, even when another takes its name.
create type state as enum ('new', 'done', 'lost');
create table tasks (id int, s state default 'new' check (s <> 'lost'), next state[] default '{new,done}');
create view fresh as select id from tasks where s = 'new' or s in ('new', 'lost');
create index on tasks (id) where s = 'done';
alter type state rename value 'new' to 'open';
alter type state rename value 'done' to 'new';
alter type state rename value 'lost' to 'gone';
insert into tasks values (1, default, default), (2, 'new', null) returning *;
insert into tasks values (3, 'gone');
table fresh;
select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = 'tasks'::regclass order by adnum;
select pg_get_viewdef('fresh') ~ 'open.*open.*gone', pg_get_indexdef('tasks_id_idx'::regclass);

create view named as select 'state'::regtype as type, 'nest'::regnamespace as schema;
alter type state rename to status;
alter schema nest rename to roost;
table named;
alter schema roost rename to nest;
drop view named;

-- Attributes can change under the expressions that do not spell them out.
alter table tasks add p pair check ((p).x > 0);
alter type pair rename attribute y to z;
alter type pair add attribute w int;
insert into tasks (p) values ((1, 'a', 2)) returning p, (p).z;

create function same(a int default 1) returns int language sql as 'select coalesce(a, 0)';
alter function same immutable strict parallel safe;
select same(null), provolatile from pg_proc where proname = 'same';
create or replace function same(b int default 1) returns int language sql as 'select b';
create or replace function same(a int) returns int language sql as 'select a';

prepare adding as insert into t values (3) returning a;
create table added as execute adding;
select count(*) from t;

-- A cursor that has failed gives no rows, rather than too few.
\set VERBOSITY sqlstate
begin;
declare failing cursor for select 1 / (g - 2) from generate_series(1, 3) g;
savepoint s;
fetch all failing;
rollback to s;
fetch failing;
rollback;
\set VERBOSITY default

create role regress_member in role regress_builder;
create role regress_third connection limit -2;
create role regress_third;
grant regress_builder to regress_member;
grant select on t to regress_builder with grant option;
grant select on t to regress_third granted by regress_builder;
set role regress_member;
grant select, insert on t to regress_third;
reset role;
select relacl from pg_class where relname = 't';
grant insert, select on nest.numbers to regress_third;
grant select on t_pkey to regress_third;
select has_sequence_privilege('regress_third', 'nest.numbers', 'select'), has_language_privilege('regress_third', 'sql', 'usage'),
  has_tablespace_privilege('regress_third', 'pg_default', 'create'), pg_has_role('regress_member', 'regress_builder', 'member with admin option');
alter default privileges in schema nest grant usage on schemas to regress_third;
alter default privileges grant select (a) on tables to regress_third;
alter default privileges grant select on tables to regress_third;
alter default privileges in schema public grant insert on tables to regress_third;
create table granted (a int);
select relacl from pg_class where relname = 'granted';
alter default privileges revoke select on tables from regress_third;
select defaclacl from pg_default_acl;
drop role current_user;
drop owned by regress_third;
drop owned by regress_builder;
drop role regress_builder, regress_member, regress_third;
