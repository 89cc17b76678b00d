-- What needs no publisher. The rest is in regress/replication.
select '16/B374D848'::pg_lsn, 'ffffffff/0'::pg_lsn > '1/0' as unsigned, '0/10'::pg_lsn - 'FFFFFFFF/FFFFFFFF' as bytes;
select max(l), min(l) from (values ('0/1'::pg_lsn), ('80000000/0')) v (l);
select '0/FFFFFFFF'::pg_lsn + 17.5, 1 + 'FFFFFFFF/FFFFFFFE'::pg_lsn, '1/0'::pg_lsn - 4294967296;
select '0/1'::pg_lsn - 2;
select 'FFFFFFFF/FFFFFFFF'::pg_lsn + 1;
select '1/123456789'::pg_lsn;
select '+1/1'::pg_lsn;

set client_min_messages = error;
create subscription feed connection 'dbname=absent' publication one, one with (connect = false);
create subscription feed connection 'dbname=absent' publication one with (connect = false, enabled = true);
create subscription feed connection 'dbname=absent' publication one with (connect = false, colour = 'red');
create subscription feed connection 'dbname=absent' publication one with (slot_name = none, create_slot = false, connect = false, streaming = off);
create subscription feed connection 'dbname=absent' publication one with (connect = false);
do $$ begin
    create subscription other connection 'dbname=absent' publication one;
exception when active_sql_transaction then raise exception 'not in a transaction';
end $$;

alter subscription feed enable;
alter subscription feed refresh publication;
alter subscription feed add publication two, "Three, four" with (refresh = false);
alter subscription feed drop publication five with (refresh = false);
alter subscription feed drop publication one with (refresh = false);
alter subscription feed set (binary, streaming = parallel, origin = none, disable_on_error, synchronous_commit = local, slot_name = 'mine');
alter subscription feed skip (lsn = '0/12345');
alter subscription feed connection 'dbname=elsewhere';
alter subscription feed rename to renamed;
comment on subscription renamed is 'a note';
select subname, subenabled, subbinary, substream, suborigin, subdisableonerr, subsynccommit, subslotname, subskiplsn, subconninfo, subpublications,
    obj_description(s.oid, 'pg_subscription')
from pg_subscription s join pg_database d on d.oid = subdbid where datname = current_database();
select subname, pid, received_lsn from pg_stat_subscription where subname = 'renamed';

alter subscription renamed set (slot_name = none);
drop subscription renamed;
drop subscription renamed;
drop subscription if exists renamed;
