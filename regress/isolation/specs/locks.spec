== a deadlock on rows has one victim
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; update t set v = 1 where k = 1
b: begin; update t set v = 2 where k = 2
a: update t set v = 1 where k = 2
b: update t set v = 2 where k = 1
a: commit
b: commit
setup: select * from t

== a deadlock through a row, a key and a table
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
setup: create table u (k int)
a: begin; update t set v = 1 where k = 1
b: begin; insert into t values (3, 30)
c: begin; lock table u
a: insert into t values (3, 31)
b: select * from u
c: delete from t where k = 1
b: rollback
a: commit
c: rollback
setup: select * from t

== NOWAIT and SKIP LOCKED
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
setup: insert into t values (3, 30)
a: begin; select k from t order by k limit 1 for update skip locked
b: begin; select k from t order by k limit 1 for update skip locked
c: select k from t for share skip locked
c: select k from t for share nowait
c: update t set v = 0 where k = 3
a: commit
b: commit

== the strengths of row locks
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; select k from t where k = 1 for key share
b: update t set v = 11, k = 1 where k = 1
b: begin; select k from t where k = 1 for share
c: select k from t where k = 1 for no key update nowait
b: commit
c: update t set k = 5 where k = 1
a: commit

== a savepoint gives locks back
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; update t set v = 11 where k = 1; savepoint s; update t set v = 21 where k = 2; insert into t values (3, 30)
b: update t set v = v + 1 where k = 2 returning v
c: insert into t values (3, 31)
a: rollback to s
b: update t set v = v + 1 where k = 1 returning v
a: commit

== table locks queue in order
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; select count(*) from t
b: begin; lock table t
c: select count(*) from t
a: lock table t in share mode; commit
b: insert into t values (3, 30); commit

== the queue is not a deadlock
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
setup: create table u (k int)
a: begin; lock table t in access share mode
c: begin; lock table u
b: begin; lock table t
c: select count(*) from t
a: select count(*) from u
c: commit
a: commit
b: commit

== LOCK TABLE NOWAIT
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; insert into t values (3, 30)
b: begin; lock table t in row exclusive mode nowait
b: lock table t in share mode nowait
a: commit
b: rollback
