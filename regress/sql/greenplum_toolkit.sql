-- requires: gpgo
-- What Greenplum's maintenance scripts read: gp_toolkit, pg_stat_last_operation and the columns that it adds.
create schema dw;
create table dw.even (id int, note text) distributed by (id);
create table dw.skewed (id int, note text) distributed by (id);
create table dw.empty (id int, note text);
create index even_note on dw.even (note);
insert into dw.even select n, repeat('x', 96) from generate_series(1, 30000) n;
insert into dw.skewed select 7, md5(n::text) from generate_series(1, 30000) n;
vacuum;
-- Sizes are those of the size functions.
select sotdtablename, sotdsize = pg_relation_size(sotdoid) as same, sotdsize > 0 as filled from gp_toolkit.gp_size_of_table_disk order by 1;
select sotaidtablename, sotaididxsize = pg_indexes_size(sotaidoid) as same, sotaididxsize > 0 as indexed from gp_toolkit.gp_size_of_table_and_indexes_disk order by 1;
select sosdschematablesize = pg_relation_size('dw.even') + pg_relation_size('dw.skewed') + pg_relation_size('dw.empty') as tables,
       sosdschemaidxsize = pg_relation_size('dw.even_note') as indexes from gp_toolkit.gp_size_of_schema_disk where sosdnsp = 'dw';
select soiindexname, soitablename, soisize = pg_relation_size(soioid) as same from gp_toolkit.gp_size_of_index;
select sodddatsize > pg_relation_size('dw.skewed') as holds from gp_toolkit.gp_size_of_database where sodddatname = current_database();
select sotutablename, sotusize from gp_toolkit.gp_size_of_table_uncompressed order by 1;
select get_ao_compression_ratio('dw.even') > 5 as compressed, get_ao_compression_ratio('dw.empty');
-- Skew is that of the rows that each segment really has.
create view counts as
select relname, count(t.seg) as n from (values ('even'), ('skewed')) r (relname) cross join gp_segment_configuration s
left join (select 'even', gp_segment_id from dw.even union all select 'skewed', gp_segment_id from dw.skewed) t (tab, seg) on tab = relname and seg = content
where content >= 0 group by relname, content;
select relname, round(skccoeff, 6) = round(coalesce(100 * stddev(n) / avg(n), 0), 6) as coefficient, round(siffraction, 6) = round(1 - avg(n) / max(n), 6) as idle
from counts join gp_toolkit.gp_skew_coefficients on skcrelname = relname join gp_toolkit.gp_skew_idle_fractions on sifoid = skcoid
group by relname, skccoeff, siffraction order by 1;
select * from gp_toolkit.gp_stats_missing;
-- Deleted rows are bloat until the files are rewritten.
create view bloat as select round(btdexppages / btdrelpages, 1) as live from gp_toolkit.gp_bloat_expected_pages where btdrelid = 'dw.skewed'::regclass;
begin;
delete from dw.skewed where note < '2';
select lorlocktype, lorrelname, lormode, lorgranted from gp_toolkit.gp_locks_on_relation where lorpid = pg_backend_pid() and lormode ~ 'Row';
select distinct sess_id = mppsessionid as same from pg_stat_activity join pg_locks using (pid) where pid = pg_backend_pid();
commit;
table bloat;
vacuum full dw.skewed;
table bloat;
table gp_toolkit.gp_bloat_diag;
-- Each kind of operation keeps its last time, and a rollback takes one back.
create role toolkit_reader;
alter table dw.empty add extra int;
grant select on dw.empty to toolkit_reader;
truncate dw.empty;
analyze dw.empty;
begin;
alter table dw.even add extra int;
rollback;
select objid::regclass, staactionname, stasubtype, stausename = current_user as mine, statime between now() - interval '1 hour' and now() as lately
from pg_stat_last_operation where objid in ('dw.empty'::regclass, 'dw.even'::regclass) order by 1, 2;
select classname, objname, schemaname, actionname from pg_stat_operations where objname in ('dw', 'even_note') order by 1;
select relname, last_vacuum is not null as vacuumed, last_analyze is not null as analyzed from pg_stat_user_tables order by 1;
-- A role learns the contents' size only of what it may read.
grant usage on schema dw to toolkit_reader;
set role toolkit_reader;
select sotutablename from gp_toolkit.gp_size_of_table_uncompressed;
select get_ao_compression_ratio('dw.even');
reset role;
drop owned by toolkit_reader;
drop role toolkit_reader;
select version() ~ '^PostgreSQL 17\S* \(Greenplum Database 6\.\d+\.\d+ build ' as found, current_setting('server_version_num')::int / 10000 as major;
reset all;
select count(*) from pg_stat_activity where sess_id = current_setting('gp_session_id')::int and pid = pg_backend_pid();
