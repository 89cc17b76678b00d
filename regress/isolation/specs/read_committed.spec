== dirty writes wait
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set v = 11 where k = 1
b: begin isolation level read committed; update t set v = v + 100 where k = 1
a: update t set v = 21 where k = 2; commit
b: commit
setup: select * from t

== a rollback lets the waiter go on
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set v = 11 where k = 1
b: begin isolation level read committed; update t set v = v + 100 where k = 1
a: rollback
b: commit
setup: select * from t

== readers neither wait nor see uncommitted rows
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set v = 11 where k = 1; insert into t values (3, 30); delete from t where k = 2
b: begin isolation level read committed; select * from t
a: commit
b: select * from t; commit

== writers of different rows do not wait
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set v = 11 where k = 1; insert into t values (3, 30)
b: begin isolation level read committed; update t set v = 21 where k = 2; insert into t values (4, 40)
a: commit
b: rollback
setup: select * from t

== read skew and phantoms
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; select v from t where k = 1
b: update t set v = v + 1; insert into t values (3, 30)
a: select v from t where k = 2; select count(*) from t where v > 15; commit

== lost update
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; select v from t where k = 1
b: update t set v = 11 where k = 1
a: update t set v = v + 5 where k = 1 returning v
a: commit

== a row that is deleted meanwhile
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; delete from t where k = 1
b: begin isolation level read committed; update t set v = 0 returning k
a: commit
b: commit

== a row that stops matching, and one that starts to
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set v = v + 10
b: begin isolation level read committed; delete from t where v = 20 returning k
a: commit
b: commit
setup: select * from t

== an update of the distribution key
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set k = 77 where k = 1
b: begin isolation level read committed; update t set v = v + 1 where v = 10 returning *
a: commit
b: commit

== an update with a join
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set v = v + 1 where k = 1
b: begin isolation level read committed; update t set v = t.v + d.v from (values (1, 100), (2, 200)) d (k, v) where d.k = t.k returning t.*
a: commit
b: commit

== FOR UPDATE of a changed row
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set v = 11 where k = 1
b: begin isolation level read committed; select * from t where k = 1 for update
a: commit
b: commit

== ON CONFLICT meets an uncommitted row
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; insert into t values (3, 30)
b: begin isolation level read committed; insert into t values (3, 1) on conflict (k) do update set v = t.v + excluded.v returning *
c: begin isolation level read committed; insert into t values (4, 1), (1, 1) on conflict do nothing
a: commit
b: commit
c: commit

== write skew
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; select sum(v) from t
b: begin isolation level read committed; select sum(v) from t
a: update t set v = 0 where k = 1
b: update t set v = 0 where k = 2
a: commit
b: commit
setup: select * from t

== write skew through rows that do not exist yet
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; select count(*) from t where v % 3 = 0
b: begin isolation level read committed; select count(*) from t where v % 3 = 0
a: insert into t values (3, 30)
b: insert into t values (4, 42)
a: commit
b: commit
setup: select * from t

== upkeep moves rows under an open transaction
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin isolation level read committed; update t set v = 11 where k = 1
b: update t set v = 21 where k = 2
b: vacuum t
a: select * from t where k = 1; delete from t where k = 1; commit
setup: select * from t
