== a trigger sees the version of a row that its update waited for
setup: create table t (k int primary key, v int); create table log (k int, was int, now int); insert into t values (1, 10), (2, 20)
setup: create function note() returns trigger language plpgsql as $$ begin insert into log values (old.k, old.v, new.v); return coalesce(new, old); end $$
setup: create trigger note before update or delete on t for each row execute function note()
a: begin; update t set v = v + 1 where k = 1
b: update t set v = v * 2
a: commit
setup: select * from log order by 1, 2

== it does not fire for a row that was deleted meanwhile
setup: create table t (k int primary key, v int); create table log (k int, was int, now int); insert into t values (1, 10), (2, 20)
setup: create function note() returns trigger language plpgsql as $$ begin insert into log values (old.k, old.v, new.v); return coalesce(new, old); end $$
setup: create trigger note after update on t for each row execute function note()
a: begin; delete from t where k = 1
b: update t set v = 0
a: commit
setup: select * from log order by 1, 2

== nor leave two traces when a join is judged again
setup: create table t (k int primary key, v int); create table log (k int, was int, now int); insert into t values (1, 10), (2, 20)
setup: create function note() returns trigger language plpgsql as $$ begin insert into log values (old.k, old.v, new.v); return coalesce(new, old); end $$
setup: create trigger note before update on t for each row execute function note()
a: begin; update t set v = 21 where k = 2
b: update t set v = v + d from (values (1, 100), (2, 200)) s (k, d) where s.k = t.k
a: commit
setup: select * from log order by 1, 2

== a deferred trigger waits for a row at the commit
setup: create table t (k int primary key, v int); create table log (k int, was int, now int); insert into t values (1, 10), (2, 20)
setup: create function add() returns trigger language plpgsql as $$ begin update t set v = v + new.now where k = new.k; return null; end $$
setup: create constraint trigger add after insert on log initially deferred for each row execute function add()
a: begin; update t set v = 11 where k = 1
b: begin; insert into log values (1, 0, 100)
b: commit
a: commit
setup: select * from t order by 1
b: begin isolation level repeatable read; insert into log values (2, 0, 100)
a: update t set v = 21 where k = 2
b: commit
setup: select * from log order by 1

== a new trigger waits for writers, and holds for those that waited for it
setup: create table t (k int primary key, v int); create table log (k int, was int, now int); insert into t values (1, 10), (2, 20)
setup: create function note() returns trigger language plpgsql as $$ begin insert into log values (old.k, old.v, new.v); return coalesce(new, old); end $$
a: begin; update t set v = 11 where k = 1
b: begin; create trigger note after update on t for each row execute function note()
a: commit
c: select count(*) from t
a: update t set v = 12 where k = 1
b: commit
setup: select * from log

== a procedure's commit shows its rows and frees its locks
setup: create table t (k int primary key, v int); create table log (k int, was int, now int); insert into t values (1, 10), (2, 20)
setup: create procedure both_rows() language plpgsql as $$ begin update t set v = 11 where k = 1; commit; update t set v = v + 1 where k = 2; rollback; update t set v = v + 2 where k = 2; end $$
a: begin; update t set v = 200 where k = 2
b: call both_rows()
a: select * from t order by 1
a: update t set v = v + 100 where k = 1
a: commit
setup: select * from t order by 1
