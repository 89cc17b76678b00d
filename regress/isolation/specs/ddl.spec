== DROP waits for a reader, and a later reader for it
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; select count(*) from t
b: drop table t
c: select count(*) from t
a: commit

== a new table is private until it commits
a: begin; create table u (k int); insert into u values (1)
b: select * from u
b: create table w (k int)
a: commit
b: select * from u, w

== a writer goes on with the column that it waited for
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; alter table t add column w int default 7
b: insert into t (k, v) values (3, 30) returning *
a: commit
setup: select * from t

== a constraint sees the rows that it waited for
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; insert into t values (3, 10)
b: create unique index on t (v)
a: commit
a: begin; insert into t values (4, null)
b: alter table t alter v set not null
a: commit

== a constraint binds the writer that waited for it
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; alter table t add check (v > 0)
b: insert into t values (3, 0)
a: commit

== TRUNCATE rolls back
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; truncate t; insert into t values (1, 0)
b: select * from t
a: rollback

== a rename frees the name
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; alter table t rename to old; create table t (k int)
b: select count(*) from t
a: commit

== a concurrent refresh lets readers see the old rows
setup: create table t (k int); insert into t values (1); create materialized view m as table t; create unique index on m (k); insert into t values (2)
a: begin; refresh materialized view concurrently m
b: select count(*) from m
c: refresh materialized view concurrently m
a: commit
b: select count(*) from m

== a cached plan locks its table too
setup: create table t (k int); insert into t values (1)
a: prepare p as select count(*) from t; execute p
a: begin; execute p
b: truncate t
a: commit

== DDL is refused if its table has changed hands during the wait
setup: create role former_owner; create table t (k int); insert into t values (1); create policy p on t using (true); alter table t owner to former_owner
setup: do $$ begin execute format('grant usage on schema %I to public', current_schema); end $$
b: set role former_owner
c: set role former_owner
d: set role former_owner
e: set role former_owner
a: begin; alter table t owner to current_user
b: alter table t add column v int
c: truncate t
d: drop policy p on t
e: drop table t
a: commit
setup: drop role former_owner
setup: select * from t

== a view is not replaced by the owner that it had before the wait
setup: create role former_owner; create view v as select 1 as k; alter view v owner to former_owner
setup: do $$ begin execute format('grant all on schema %I to public', current_schema); end $$
b: set role former_owner
a: begin; alter view v owner to current_user
b: create or replace view v as select 2 as k
a: commit
setup: drop role former_owner
setup: select * from v
