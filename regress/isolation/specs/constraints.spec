== the second inserter of a key waits, then fails
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; insert into t values (3, 30)
b: insert into t values (3, 31)
a: commit

== or goes on after a rollback
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; insert into t values (3, 30)
b: insert into t values (3, 31)
a: rollback
setup: select * from t

== a key that is being deleted
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; delete from t where k = 1
b: insert into t values (1, 11)
a: commit
a: begin; update t set k = 5 where k = 2
b: insert into t values (2, 21)
c: insert into t values (5, 51)
a: rollback
setup: select * from t

== a unique key that is not the distribution key
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
setup: create unique index on t (v)
a: begin; update t set v = 99 where k = 1
b: insert into t values (7, 99)
a: commit

== a key within a bulk load
setup: create table t (k int primary key, v int); insert into t values (1, 10), (2, 20)
a: begin; insert into t select g, g from generate_series(3, 300000) g
b: insert into t values (1234, 0)
c: insert into t values (300001, 0)
a: commit

== a child holds its parent
setup: create table p (k int primary key, v int); create table c (k int references p); insert into p values (1, 0)
a: begin; insert into c values (1)
b: update p set v = 1
b: delete from p
a: commit

== a parent that is being deleted
setup: create table p (k int primary key, v int); create table c (k int references p); insert into p values (1, 0)
a: begin; delete from p
b: insert into c values (1)
a: commit

== a parent that is being inserted
setup: create table p (k int primary key, v int); create table c (k int references p); insert into p values (1, 0)
a: begin; insert into p values (2, 0)
b: insert into c values (2)
a: commit

== a child that is being deleted
setup: create table p (k int primary key, v int); create table c (k int references p); insert into p values (1, 0)
setup: insert into c values (1)
a: begin; delete from c
b: delete from p
a: commit

== a cascade finds a child that was inserted meanwhile
setup: create table p (k int primary key, v int); create table c (k int references p on delete cascade); insert into p values (1, 0)
a: begin; insert into c values (1)
b: delete from p
a: commit
setup: select * from c

== a snapshot does not hide a new child
setup: create table p (k int primary key, v int); create table c (k int references p); insert into p values (1, 0)
a: begin isolation level repeatable read; select count(*) from c
b: insert into c values (1)
a: delete from p
a: rollback

== nor keep a deleted parent
setup: create table p (k int primary key, v int); create table c (k int references p); insert into p values (1, 0)
a: begin isolation level repeatable read; select count(*) from p
b: delete from p
a: insert into c values (1)
a: rollback

== the second of two overlapping rows waits, and others do not
setup: create table t (k int, r int4range, exclude using gist (r with &&)); insert into t values (1, '[1,5)')
a: begin; insert into t values (2, '[10,20)')
b: insert into t values (3, '[19,30)')
c: insert into t values (4, '[5,10)')
a: commit
a: begin; insert into t values (5, '[40,50)')
b: insert into t values (6, '[30,)') on conflict do nothing
a: rollback
setup: select * from t

== an overlapping row that is being deleted or moved
setup: create table t (k int, r int4range, exclude using gist (r with &&)); insert into t values (1, '[1,5)'), (2, '[10,20)')
a: begin; delete from t where k = 1
b: insert into t values (3, '[2,3)')
a: commit
a: begin; update t set r = '[30,40)' where k = 2
b: insert into t values (4, '[15,16)')
c: insert into t values (5, '[35,36)')
a: rollback
setup: select * from t

== an overlap with a bulk load
setup: create table t (k int, r int4range, exclude using gist (r with &&))
a: begin; insert into t select g, int4range(2 * g, 2 * g + 1) from generate_series(1, 20000) g
b: insert into t values (0, '[1234,1235)')
c: insert into t values (0, '[1235,1236)')
a: commit
