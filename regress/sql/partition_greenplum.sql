-- requires: gpgo
-- Greenplum's partitions, with the names, bounds and ranks of its manual.
create table sales (id int primary key, day date, region text) with (appendonly = true) distributed by (id)
partition by range (day)
subpartition by list (region) subpartition template (subpartition eu values ('de', 'fr'), default subpartition rest)
(start ('2024-01-31') end ('2024-04-15') inclusive every (interval '1 month'), default partition other);
create view layout as
select tablename, partitiontablename, partitionname, partitionlevel as level, partitionrank as rank, partitionboundary from pg_partitions;
select * from layout order by partitiontablename;
select * from pg_partition_columns order by partitionlevel;
select partitionname, partitionlevel, partitionlistvalues, partitionisdefault from pg_partition_templates order by 1;
select pg_get_partition_def('sales'::regclass, true);
insert into sales values (1, '2024-02-28', 'de'), (2, '2024-02-29', 'us'), (3, '2024-04-15', 'fr'), (4, '2024-04-16', 'fr'), (5, null, null);
select tableoid::regclass, * from sales order by id;

-- A key that lacks the partition key holds across partitions.
insert into sales values (1, '2024-04-01', 'us');
insert into sales_1_prt_other values (1, '2030-01-01', 'us');
insert into sales values (1, '2024-04-01', 'us') on conflict (id) do update set day = excluded.day returning tableoid::regclass, *;

alter table sales add partition may start ('2024-05-01') end ('2024-06-01');
alter table sales drop partition for ('2030-01-01');
alter table sales drop partition if exists for (rank(9));
alter table sales alter default partition truncate partition eu, drop default partition;
alter table sales add partition may start ('2024-04-01') end ('2024-06-01');
alter table sales set subpartition template (subpartition de values ('de'), subpartition fr values ('fr'));
alter table sales add partition may end ('2024-06-01') with (appendonly = false);
alter table sales drop partition for (rank(1));
alter table sales rename partition for (rank(1)) to march;
alter table sales alter partition march split default partition at ('us') into (partition us, default partition);
alter table sales alter partition for ('2024-04-01') split partition eu at ('fr') into (partition eu, partition fr);
alter table sales rename to deals;
select * from layout order by partitiontablename;
select tableoid::regclass, * from deals order by id;
drop table deals;

create table days (id int not null, n int check (n <> 13)) distributed by (id) partition by range (n)
(partition low end (0), partition p start (0) end (20) every (10), partition high start (20) exclusive end (30), default partition rest);
create index on days (id);
insert into days select n, n from generate_series(-5, 40, 5) n;
alter table days split partition p_1 at (10);
alter table days split partition p_1 at (5) into (partition p_1, partition p_2);
alter table days split partition p_1 at (5) into (partition first, partition second);
alter table days split default partition start (30) end (40) into (partition thirties, partition rest);
select tableoid::regclass, array_agg(n order by n) from days group by 1 order by 2;

-- EXCHANGE checks the rows, and each table takes the other's name and privileges.
create role partition_reader;
grant select on days to partition_reader;
create schema stage;
create table stage.load (like days);
insert into stage.load values (100, 11), (101, 25);
alter table days exchange partition p_2 with table stage.load without validation;
update stage.load set n = 13 where n = 25;
alter table days exchange partition p_2 with table stage.load;
delete from stage.load where n = 13;
create table scattered (like days) distributed randomly;
alter table days exchange partition p_2 with table scattered;
create incremental materialized view total as select count(*), sum(n) from days;
begin;
alter table days exchange partition p_2 with table stage.load;
select * from days_1_prt_p_2;
rollback;
alter table days exchange partition p_2 with table stage.load;
select * from stage.load order by n;
select * from total;
select has_table_privilege('partition_reader', 'days_1_prt_p_2', 'select'), has_table_privilege('partition_reader', 'stage.load', 'select');
alter table days exchange partition p_2 with table stage.load;
alter table days truncate partition low, drop partition high;
select * from total union all select count(*), sum(n) from days;

-- A partition has its parent's privileges, so it must not open rows past the parent's policies.
alter table days enable row level security;
set role partition_reader;
select count(*) from days_1_prt_first;
reset role;
drop table days cascade;
drop role partition_reader;

\set VERBOSITY sqlstate
create table bad (n int) partition by range (n) (start (1) end (9) every (0));
create table bad (n int) partition by range (n) (start (1) end (9) every (1.5));
create table bad (n int) partition by range (n) (start (1) every (1));
create table bad (n int) partition by range (n) (start (1) end (2000000000) every (1));
create table bad (n int) partition by range (n) (start (1) end (5) inclusive, start (5) end (9));
create table bad (n int) partition by range (n) (start (null) end (5));
create table bad (n int) partition by range (n) (values (1));
create table bad (n int) partition by list (n) (partition a values (1), partition a values (2));
create table bad (n int, m int) partition by list (n) subpartition by list (m) (values (1));
create table bad (n int) with (record_key = 'n') partition by list (n) (values (1));
create table pairs (a int, b text) partition by list (a, b) (partition p values ((1, 'x'), (2, null)), partition q values ((1, 'y')));
insert into pairs values (2, null), (1, 'y');
insert into pairs values (2, 'y');
select tableoid::regclass, * from pairs order by a;
-- A column may be called partition.
create table plain (a int);
alter table plain add partition int; alter table plain set distributed randomly;
alter table plain drop partition;
alter table plain drop partition p;

-- A reject limit covers the rows that no partition takes.
create table limited (id int, note text default 'none', day int) partition by range (day) (start (1) end (3) every (1));
copy limited (day, id) from stdin csv log errors segment reject limit 4;
1,1
9,2
x,3
,4
2,5
\.
select * from limited order by id;
select linenum, errmsg, rawdata from gp_read_error_log('limited') order by 1;
copy limited (day, id) from stdin csv segment reject limit 2;
1,6
9,7
8,8
\.
copy limited (day, id) from stdin (format csv, on_error ignore);
9,9
\.
select count(*) from limited;
