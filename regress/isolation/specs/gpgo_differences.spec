== SERIALIZABLE fails a writer whose reads are stale, even without a cycle
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level serializable; select v from t where k = 1
b: update t set v = 11 where k = 1
a: update t set v = 21 where k = 2
a: commit

== but not for changes to rows that it did not read
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level serializable; update t set v = 11 where k = 1
b: begin isolation level serializable; update t set v = 21 where k = 2; insert into t values (3, 30)
b: commit
a: commit

== a statement that starts again sees the rows committed meanwhile
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; update t set v = 11 where k = 1; insert into t values (3, 30)
b: select * from t for update
a: commit

== the second creator of a name is told that it exists
a: begin; create table u (k int)
b: create table u (k int)
a: commit

== a GRANT on all tables passes over one that is dropped during the wait
setup: create table t (k int); create table u (k int)
a: begin; drop table t
b: do $$ begin execute format('grant select on all tables in schema %I to public', current_schema); end $$
a: commit
b: select has_table_privilege('public', 'u', 'select')
