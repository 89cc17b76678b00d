== a row that moves takes its new key
setup: create table t (k int primary key, v int) partition by range (k); create table low partition of t for values from (0) to (10); create table high partition of t for values from (10) to (20); insert into t values (1, 10), (11, 20)
a: begin; update t set k = 12 where k = 1
b: insert into t values (12, 0)
a: commit
setup: select * from t order by k

== a row that moves frees its old key
setup: create table t (k int primary key, v int) partition by range (k); create table low partition of t for values from (0) to (10); create table high partition of t for values from (10) to (20); insert into t values (1, 10), (11, 20)
a: begin; update t set k = 12 where k = 1
b: insert into low values (1, 0)
a: commit
setup: select * from t order by k

== a writer of a partition waits for one of its parent
setup: create table t (k int primary key, v int) partition by range (k); create table low partition of t for values from (0) to (10); create table high partition of t for values from (10) to (20); insert into t values (1, 10), (11, 20)
a: begin; update t set v = v + 1
b: update low set v = v * 2 returning *
a: commit

== ATTACH sees the rows that it waited for
setup: create table t (k int primary key, v int) partition by range (k); create table low partition of t for values from (0) to (10); create table high partition of t for values from (10) to (20); insert into t values (1, 10), (11, 20)
setup: create table u (like t including all)
a: begin; insert into u values (99, 0)
b: alter table t attach partition u for values from (20) to (30)
a: commit

== a writer that waited for ATTACH keeps the new bound
setup: create table t (k int primary key, v int) partition by range (k); create table low partition of t for values from (0) to (10); create table high partition of t for values from (10) to (20); insert into t values (1, 10), (11, 20)
setup: create table u (like t including all)
a: begin; alter table t attach partition u for values from (20) to (30)
b: insert into u values (99, 0)
a: commit

== a new partition sees the rows of the default that it waited for
setup: create table t (k int primary key, v int) partition by range (k); create table low partition of t for values from (0) to (10); create table high partition of t for values from (10) to (20); insert into t values (1, 10), (11, 20)
setup: create table rest partition of t default
a: begin; insert into rest values (25, 0)
b: create table u partition of t for values from (20) to (30)
a: commit

== DETACH waits for a reader, and a later reader for it
setup: create table t (k int primary key, v int) partition by range (k); create table low partition of t for values from (0) to (10); create table high partition of t for values from (10) to (20); insert into t values (1, 10), (11, 20)
a: begin; select count(*) from t
b: alter table t detach partition low
c: select * from t
a: commit

== TRUNCATE of a partition rolls back
setup: create table t (k int primary key, v int) partition by range (k); create table low partition of t for values from (0) to (10); create table high partition of t for values from (10) to (20); insert into t values (1, 10), (11, 20)
a: begin; truncate low
b: select * from t order by k
a: rollback
