-- This script wrote the folder "archive": a backup of an empty server, and then each commit.
select from gpgo_archive_flush();
create table marks (at timestamptz);
create table t (id int primary key);
create incremental materialized view total as select sum(id) from t;
insert into t select generate_series(1, 5000);
select from gpgo_archive_flush();
insert into marks values (clock_timestamp());
select pg_sleep(0.1);
delete from t where id % 2 = 1;
select from gpgo_archive_flush();
