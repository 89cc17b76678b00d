-- requires: gpgo
-- Privileges on keyed tables' history, incremental views and gpgo's own catalogs.
create role regress_analyst;
create schema mine authorization regress_analyst;
create table pay (id int, team text, amount int check (amount > 0)) with (record_key = 'id');
insert into pay values (1, 'a', 10), (2, 'a', 20);
create view teams as select id, team from pay;
grant update on pay to regress_analyst;
set role regress_analyst;
update pay set team = 'b', amount = -1;
create incremental materialized view mine.total as select sum(amount) from pay;
select relname from gpgo_segment_sizes;
select count(*) from table_as_of('pay', now());
select count(*) from table_changes('pay', 'cdc', 'earliest');
select count(*) from table_changes('pay', 'latest_state', 'earliest');
select count(*) from table_timeline('pay');
select count(*) from table_files('pay');
reset role;
grant select (id, team) on pay to regress_analyst;
set role regress_analyst;
select amount from table_as_of('pay', now());
select after from table_changes('pay', 'cdc', 'earliest');
create incremental materialized view mine.total as select sum(amount) from pay;
create incremental materialized view mine.total as select count(*) from teams;
-- Its upkeep could fail the table's writers, so reading the table is not enough.
create incremental materialized view mine.sizes as select team, count(*) from pay group by team;
reset role;
grant trigger on pay to regress_analyst;
set role regress_analyst;
create incremental materialized view mine.sizes as select team, count(*) from pay group by team;
create incremental materialized view mine.largest as select max(count) from mine.sizes;
select * from mine.largest;
reset role;
-- Writers go on after the owner has lost the right to read, and the views stop answering until it is back.
revoke select on pay from regress_analyst;
insert into pay values (3, 'a', 30);
select * from mine.sizes;
select * from mine.largest;
refresh materialized view mine.sizes;
grant select on pay to regress_analyst;
select * from mine.largest;
set role regress_analyst;
update pay set amount = -1 where id = 1;
reset role;
drop owned by regress_analyst;
drop role regress_analyst;
-- Everyone may call what is built in, so a REVOKE must not seem to have worked.
revoke execute on function pg_sleep(float8) from public;
create extension pgcrypto;
revoke execute on all functions in schema public from public;
