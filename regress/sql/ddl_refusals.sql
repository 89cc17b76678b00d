-- requires: gpgo
-- What PostgreSQL does and gpgo cannot is refused, and leaves everything as it was.
\set VERBOSITY sqlstate
create type pair as (x int, y text);
create table t (id int primary key, p pair default row(1, 'a') check ((p).x > 0), parent int references t);
create view v as select (p).y from t;
alter type pair rename attribute x to z;
alter type pair rename attribute y to z;
alter type pair add attribute z int;
revoke select on pg_class from public;
grant select on pg_authid to public;
-- Everyone has this already.
grant usage on schema information_schema to postgres;
insert into t (id) values (1);
table v;
