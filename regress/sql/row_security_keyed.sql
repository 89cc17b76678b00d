-- requires: gpgo
-- Policies also cover what PostgreSQL lacks: upserts, history, COPY FROM and incremental views.
\set VERBOSITY sqlstate
create role regress_tenant;
grant create on schema public to regress_tenant;
create table reading (id int, tenant name, _hoodie_is_deleted boolean) with (record_key = 'id');
insert into reading values (1, 'regress_tenant'), (2, 'other');
grant all on reading to regress_tenant;
create incremental materialized view everyone as select count(*) from reading;
set role regress_tenant;
create incremental materialized view made_before as select count(*) from reading;
reset role;
alter table reading enable row level security;
create policy own on reading using (tenant = current_user);

set role regress_tenant;
insert into reading values (1, 'regress_tenant'), (3, 'regress_tenant');
-- Each of these fails with 42501.
insert into reading values (2, 'regress_tenant');
insert into reading values (1, 'other');
insert into reading values (2, null, true);
copy reading from stdin;
4	other	\N
\.
select count(*) from table_changes('reading', 'cdc', 'earliest');
select count(*) from table_changes('reading', 'latest_state', 'earliest');
select count(*) from made_before;
create incremental materialized view made_after as select count(*) from reading;
-- Its own row goes.
insert into reading values (3, null, true);
copy reading (id) to stdout;

reset role;
select id, tenant from reading order by id;
select * from everyone;
drop owned by regress_tenant;
drop role regress_tenant;
