-- The past of the keyed tables, without the instants, which differ from run to run.
select action, inserted, updated, deleted from table_timeline('trips') order by instant;
select op, before, after from table_changes('trips', 'cdc', 'earliest') order by instant, 1, 2, 3;
select * from table_as_of('trips', (select min(instant) from table_timeline('trips'))) order by id;
select id, _hoodie_record_key, _hoodie_partition_path, (select count(*) from table_timeline('trips') where instant <= _hoodie_commit_time) as commit
from trips order by id;
select * from table_as_of('meters', (select min(instant) from table_timeline('meters'))) order by id;
select op, before, after from table_changes('cleaned', 'cdc', 'earliest') order by instant;

-- What was built in has kept its number.
-- Some columns were text for want of the types inet and pg_lsn.
table witness.builtin_columns_then except table witness.builtin_columns
except select oid, relname, attnum, attname, 'text'::regtype::oid from witness.builtin_columns where atttypid in ('inet'::regtype, 'pg_lsn'::regtype)
order by 1, 3;
