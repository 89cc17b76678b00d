-- What is new in format 2.
select rsqname, rsqcountlimit, rsqcostlimit from pg_resqueue order by 1;
select groupname, concurrency, cpu_rate_limit, memory_limit from gp_toolkit.gp_resgroup_config order by 1;
select rolname, rsqname, rsgname from pg_roles left join pg_resqueue q on q.oid = rolresqueue left join pg_resgroup g on g.oid = rolresgroup order by 1;
select datname, datlocprovider, datlocale, datcollversion from pg_database order by 1;
select extname, extnamespace::regnamespace from pg_extension order by 1;
select collname, collprovider, colllocale, collisdeterministic, collversion from pg_collation where collnamespace <> 'pg_catalog'::regnamespace order by 1;
select oid::regclass::text, relstorage, reloftype::regtype, relrowsecurity, relreplident, pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid)
from pg_class where oid >= 16384 order by 1;
select attrelid::regclass::text, attname, attcollation::regcollation, attstattarget, attstorage, attfdwoptions from pg_attribute where attrelid >= 16384 order by 1, 2;
select attrelid::regclass::text, attnum, attoptions from pg_attribute_encoding order by 1, 2;
select partitiontablename, partitionname, partitionboundary from pg_partitions order by 1;
select tablename, partitionname, partitionboundary from pg_partition_templates order by 1, 2;
select pg_get_triggerdef(oid), tgenabled from pg_trigger where not tgisinternal order by 1;
select * from pg_policies order by policyname;
select pg_get_statisticsobjdef(oid) from pg_statistic_ext order by 1;
select aggfnoid::text, aggtransfn::text, aggcombinefn::text, agginitval from pg_aggregate join pg_proc p on p.oid = aggfnoid where pronamespace <> 'pg_catalog'::regnamespace order by 1;
select rngtypid::regtype::text, rngsubtype::regtype, rngmultitypid::regtype from pg_range order by 1;
select srvname, srvoptions, srvacl from pg_foreign_server order by 1;
select srvname, usename, umoptions from pg_user_mappings order by 1, 2;
select ftrelid::regclass::text, ftoptions from pg_foreign_table order by 1;
select subname, subenabled, subconninfo, subslotname, subpublications from pg_subscription order by 1;
select objname, actionname from pg_stat_operations where actionname not in ('VACUUM', 'ANALYZE') order by 1, 2;
