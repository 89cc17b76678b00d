-- Savepoints take settings back, and a role hands on only the powers that it has.
begin;
set search_path = first;
savepoint s;
set search_path = second;
set local timezone = 'Asia/Tokyo';
rollback to s;
select current_setting('search_path') as path, current_setting('timezone') as zone;
commit;
show search_path;
reset search_path;
create role regress_manager createrole;
set role regress_manager;
\set VERBOSITY sqlstate
create role regress_made superuser;
create role regress_made createdb;
create role regress_made login;
alter role regress_made superuser;
alter role regress_manager superuser;
reset role;
drop role regress_made, regress_manager;
-- A printed expression keeps the parentheses that it needs.
create table t (a int, b int, check (a - (b - 1) > a / (b * 2) and not (a > 0 or b > 0)));
select pg_get_constraintdef(oid, true) from pg_constraint where conrelid = 't'::regclass;
-- A cursor survives the cancelling of another statement.
begin;
declare c cursor for select g from generate_series(1, 100000) g;
fetch c;
savepoint s;
set local statement_timeout = 10;
select pg_sleep(60);
rollback to s;
move 90000 in c;
fetch c;
commit;
