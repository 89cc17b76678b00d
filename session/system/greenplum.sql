-- Greenplum's views, in the form of views.sql.

create view pg_stat_operations as
select o.classid::regclass::text as classname, coalesce(c.relname, s.nspname) as objname, o.objid, n.nspname as schemaname,
       case when r.oid is null then 'DROPPED' else 'CURRENT' end as usestatus, o.stausename as usename,
       o.staactionname as actionname, o.stasubtype as subtype, o.statime
from pg_stat_last_operation o left join pg_class c on c.oid = o.objid left join pg_namespace n on n.oid = c.relnamespace
     left join pg_namespace s on s.oid = o.objid left join pg_roles r on r.oid = o.stasysid;

create view pg_resqueue_status as
select rsqname, rsqcountlimit::float4, rsqcountvalue::float4, rsqcostlimit, rsqcostvalue, rsqwaiters, rsqholders from gp_toolkit.gp_resqueue_status;

create view gp_pgdatabase as
select dbid, true as isprimary, content, status = 'u' as valid, true as definedprimary from gp_segment_configuration;

create view gp_toolkit.gp_pgdatabase_invalid as
select dbid as pgdbidbid, isprimary as pgdbiisprimary, content as pgdbicontent, valid as pgdbivalid, definedprimary as pgdbidefinedprimary
from gp_pgdatabase where not valid;

create view gp_toolkit.__gp_fullname as
select c.oid as fnoid, n.nspname as fnnspname, c.relname as fnrelname from pg_class c join pg_namespace n on n.oid = c.relnamespace;

create view gp_toolkit.__gp_user_namespaces as
select oid as aunoid, nspname as aunnspname from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema';

create view gp_toolkit.__gp_user_tables as
select aunnspname as autnspname, relname as autrelname, relkind as autrelkind, reltuples as autreltuples, relpages as autrelpages,
       relacl as autrelacl, oid as autoid, reltoastrelid as auttoastoid, relstorage as autrelstorage
from pg_class join gp_toolkit.__gp_user_namespaces on aunoid = relnamespace where relkind in ('r', 'p', 'm');

create view gp_toolkit.__gp_user_data_tables as
select * from gp_toolkit.__gp_user_tables where autrelkind <> 'p';

create view gp_toolkit.gp_table_indexes as
select autoid as tireloid, indexrelid as tiidxoid, autnspname as titableschemaname, autrelname as titablename,
       autnspname as tiindexschemaname, relname as tiindexname
from gp_toolkit.__gp_user_tables join pg_index on indrelid = autoid join pg_class on oid = indexrelid;

create view gp_toolkit.gp_size_of_database as
select datname as sodddatname, pg_database_size(oid) as sodddatsize from pg_database
where datname not in ('template0', 'template1') and has_database_privilege(oid, 'CONNECT');

create view gp_toolkit.gp_size_of_table_disk as
select autoid as sotdoid, pg_relation_size(autoid) as sotdsize, 0::int8 as sotdtoastsize, 0::int8 as sotdadditionalsize,
       autnspname as sotdschemaname, autrelname as sotdtablename
from gp_toolkit.__gp_user_data_tables;

create view gp_toolkit.gp_size_of_table_and_indexes_disk as
select autoid as sotaidoid, pg_relation_size(autoid) as sotaidtablesize, pg_indexes_size(autoid)::numeric as sotaididxsize,
       autnspname as sotaidschemaname, autrelname as sotaidtablename
from gp_toolkit.__gp_user_data_tables;

create view gp_toolkit.gp_size_of_table_uncompressed as
select autoid as sotuoid, uncompressed_bytes::float8 as sotusize, autnspname as sotuschemaname, autrelname as sotutablename
from gp_toolkit.__gp_user_data_tables join gp_toolkit.__gpgo_table_contents on oid = autoid where uncompressed_bytes is not null;

create view gp_toolkit.gp_size_of_table_and_indexes_licensing as
select sotaidoid as sotailoid, sotaidtablesize as sotailtablesizedisk, sotusize as sotailtablesizeuncompressed,
       sotaididxsize as sotailindexessize, sotaidschemaname as sotailschemaname, sotaidtablename as sotailtablename
from gp_toolkit.gp_size_of_table_and_indexes_disk join gp_toolkit.gp_size_of_table_uncompressed on sotuoid = sotaidoid;

create view gp_toolkit.gp_size_of_schema_disk as
select aunnspname as sosdnsp, coalesce(sum(sotaidtablesize), 0) as sosdschematablesize, coalesce(sum(sotaididxsize), 0) as sosdschemaidxsize
from gp_toolkit.__gp_user_namespaces left join gp_toolkit.gp_size_of_table_and_indexes_disk on sotaidschemaname = aunnspname group by aunnspname;

create view gp_toolkit.gp_size_of_index as
select tiidxoid as soioid, tireloid as soitableoid, pg_relation_size(tiidxoid) as soisize, tiindexschemaname as soiindexschemaname,
       tiindexname as soiindexname, titableschemaname as soitableschemaname, titablename as soitablename
from gp_toolkit.gp_table_indexes;

create view gp_toolkit.gp_size_of_all_table_indexes as
select soitableoid as soatioid, sum(soisize) as soatisize, soitableschemaname as soatischemaname, soitablename as soatitablename
from gp_toolkit.gp_size_of_index group by soitableoid, soitableschemaname, soitablename;

create view gp_toolkit.gp_size_of_partition_and_indexes_disk as
select autoid as sopaidparentoid, sotaidoid as sopaidpartitionoid, sotaidtablesize as sopaidpartitiontablesize,
       sotaididxsize as sopaidpartitionindexessize, autnspname as sopaidparentschemaname, autrelname as sopaidparenttablename,
       sotaidschemaname as sopaidpartitionschemaname, sotaidtablename as sopaidpartitiontablename
from gp_toolkit.gp_size_of_table_and_indexes_disk join pg_inherits on inhrelid = sotaidoid join gp_toolkit.__gp_user_tables on autoid = inhparent;

create view gp_toolkit.gp_skew_coefficients as
select relid as skcoid, schemaname as skcnamespace, relname as skcrelname,
       case when avg(rows) > 0 then 100 * coalesce(stddev(rows), 0) / avg(rows) else 0 end as skccoeff
from gpgo_segment_sizes group by relid, schemaname, relname;

create view gp_toolkit.gp_skew_idle_fractions as
select relid as sifoid, schemaname as sifnamespace, relname as sifrelname,
       case when max(rows) > 0 then 1 - avg(rows) / max(rows) else 0 end as siffraction
from gpgo_segment_sizes group by relid, schemaname, relname;

-- A table is expected to take the share of its pages that its live rows have among all that its files hold.
create view gp_toolkit.gp_bloat_expected_pages as
select autoid as btdrelid, autrelpages as btdrelpages, ceil(autrelpages::numeric * live_rows / greatest(live_rows + deleted_rows, 1)) as btdexppages
from gp_toolkit.__gp_user_data_tables join gp_toolkit.__gpgo_table_contents on oid = autoid;

create view gp_toolkit.gp_bloat_diag as
select btdrelid as bdirelid, fnnspname as bdinspname, fnrelname as bdirelname, btdrelpages as bdirelpages, btdexppages as bdiexppages,
       case when btdrelpages >= 10 * btdexppages then 'significant' else 'moderate' end || ' amount of bloat suspected' as bdidiag
from gp_toolkit.gp_bloat_expected_pages join gp_toolkit.__gp_fullname on fnoid = btdrelid where btdrelpages > 3 * greatest(btdexppages, 1);

-- Every row that is written brings its statistics, so only an empty table has none.
create view gp_toolkit.gp_stats_missing as
select autnspname as smischema, autrelname as smitable, false as smisize,
       (select count(*) from pg_attribute where attrelid = autoid and attnum > 0 and not attisdropped) as smicols, 0::int8 as smirecs
from gp_toolkit.__gp_user_data_tables where autreltuples <= 0;

create view gp_toolkit.gp_locks_on_relation as
select l.locktype as lorlocktype, l.database as lordatabase, c.relname as lorrelname, l.relation as lorrelation, l.transactionid as lortransaction,
       l.pid as lorpid, l.mode as lormode, l.granted as lorgranted, a.query as lorcurrentquery
from pg_locks l join pg_class c on c.oid = l.relation join pg_stat_activity a on a.pid = l.pid;

create view gp_toolkit.gp_workfile_usage_per_segment as
select content::int4 as segid, coalesce(sum(size), 0) as size, coalesce(sum(numfiles), 0) as numfiles
from gp_segment_configuration left join gp_toolkit.gp_workfile_usage_per_query on segid = content group by content;

create view gp_toolkit.gp_resq_role as
select r.rolname as rrrolname, q.rsqname as rrrsqname from pg_roles r left join pg_resqueue q on q.oid = r.rolresqueue;

create view gp_toolkit.gp_roles_assigned as
select r.oid as raroleid, r.rolname as rarolename, m.member as ramemberid, u.rolname as ramembername
from pg_roles r left join pg_auth_members m on m.roleid = r.oid left join pg_roles u on u.oid = m.member;
