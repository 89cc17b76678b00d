-- requires: gpgo
-- Greenplum's clauses: storage options are accepted, and partitions take only the rows within their bounds.
create table sales (id int encoding (compresstype=zlib), day date, region text, column region encoding (compresstype=rle_type))
with (appendonly=true, orientation=row, compresstype=zstd, compresslevel=1)
distributed by (id)
partition by range (day)
subpartition by list (region) subpartition template (subpartition eu values ('de', 'fr'), subpartition unknown values (null))
(start (date '2024-01-01') inclusive end (date '2024-07-01') exclusive every (interval '1 month'),
 partition late start ('2024-10-01') with (appendonly=false), partition last start ('2025-01-01') end ('2025-02-01') inclusive);
insert into sales values (1, '2024-01-01', 'de'), (2, '2024-12-31', null), (3, '2025-02-01', 'fr');
insert into sales values (4, '2024-07-01', 'de');
insert into sales values (5, '2024-01-01', 'us');
insert into sales values (6, null, 'de');
create table nested (a int, b int) using ao_column distributed randomly
partition by list (a) subpartition by range (b)
(partition one values (1) (start (0) end (10)), default partition rest (start (10) end (20), default subpartition other));
insert into nested values (1, 5), (2, 99), (null, null);
insert into nested values (1, 15);
alter table sales drop partition late;
alter table sales truncate partition for (date '2024-01-01');
select * from sales_1_prt_late;
alter table sales set distributed replicated;
alter table nested set with (reorganize=true) distributed by (b, a);
select localoid::regclass, policytype, distkey, reloptions from gp_distribution_policy join pg_class on oid = localoid
where relname in ('sales', 'sales_1_prt_last_2_prt_eu', 'nested', 'nested_1_prt_one') order by localoid;
alter table nested add c int default 1, set distributed by (c);
alter table nested drop c;
select reloptions, (select count(*) from nested), (select count(*) from sales) from pg_class where relname = 'nested';
