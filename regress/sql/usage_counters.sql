-- A scan counts once, however many segments take part, and its rows count once too.
create table plain (id int, n int) distributed by (id);
create table copied (n int) distributed replicated;
create table parted (id int, n int) partition by range (id);
create table low partition of parted for values from (0) to (100);
create table high partition of parted for values from (100) to (200);
insert into plain select i, i % 10 from generate_series(1, 1000) i;
insert into copied select generate_series(0, 4);
insert into parted select i, i from generate_series(0, 199) i;
select count(*) from plain where n < 3;
select count(*), sum(id) from (select id from plain group by id) g;
select count(*) from plain left join copied using (n) where copied.n is distinct from 3;
select count(*) from parted where id < 100;
select pg_stat_force_next_flush();
select relname, seq_scan, seq_tup_read, idx_scan, n_tup_ins, n_live_tup, last_seq_scan is not null as scanned from pg_stat_user_tables order by 1;

-- Changes count whether or not they commit. A row that moves is deleted and inserted.
update plain set n = n + 1 where id <= 30;
delete from plain where id > 995;
begin;
insert into plain values (0, 0);
rollback;
update parted set id = id + 100 where id < 7;
merge into plain using (values (1), (2), (-1)) v (id) on plain.id = v.id
when matched and v.id = 1 then delete when matched then update set n = 0 when not matched then insert values (v.id, 0);
select pg_stat_force_next_flush();
select relname, n_tup_ins, n_tup_upd, n_tup_del from pg_stat_user_tables order by 1;

-- PostgreSQL does not use a new index on updated rows while any older transaction is open.
truncate plain;
insert into plain select i, i % 10 from generate_series(1, 1000) i;

-- An index of a partitioned table counts in its partitions.
create index by_n on parted (n);
create index by_id on plain (id);
set enable_seqscan = off;
set enable_bitmapscan = off;
select pg_stat_force_next_flush();
select pg_stat_reset();
select n from plain where id = 500;
select sum(n) from plain where id between 100 and 109;
select id from parted where n = 150;
select pg_stat_force_next_flush();
select indexrelname, idx_scan, idx_tup_fetch from pg_stat_user_indexes where relname <> 'parted' order by 1;
select seq_scan, idx_scan, idx_tup_fetch, n_tup_ins from pg_stat_user_tables where relname = 'plain';
vacuum analyze plain;
select vacuum_count, analyze_count, last_vacuum is not null as vacuumed from pg_stat_user_tables where relname = 'plain';
