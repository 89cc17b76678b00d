-- What postgres_fdw's objects look like. Nothing here connects.
create extension postgres_fdw;
select fdwname from pg_foreign_data_wrapper;
create server shop foreign data wrapper postgres_fdw options (host '127.0.0.1', port '1', dbname 'shop', fetch_size '500');
create role fdw_reader;
create user mapping for fdw_reader server shop options (user 'reader', password 'secret');
create foreign table orders (id int not null, note text options (column_name 'Note') collate "C" default 'none', total numeric(8, 2))
server shop options (schema_name 'sales', table_name 'Orders');
alter foreign table orders add column day date options (column_name 'placed'), alter total set not null, alter note options (set column_name 'remark'),
  alter id drop not null, alter total set default 0, options (drop schema_name, add updatable 'false');
select attname, attnotnull, attfdwoptions, pg_get_expr(adbin, adrelid)
from pg_attribute left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum) where attrelid = 'orders'::regclass and attnum > 0 order by attnum;
select ftoptions, srvname, srvoptions from pg_foreign_table join pg_foreign_server s on s.oid = ftserver;
insert into orders values (1);
table orders;

\set VERBOSITY sqlstate
create server bad foreign data wrapper postgres_fdw options (password 'secret');
create server bad foreign data wrapper postgres_fdw options (updatable 'perhaps');
create server bad foreign data wrapper postgres_fdw options (batch_size '0');
create user mapping for public server shop options (host 'elsewhere');
create foreign table bad (a int) server shop options (column_name 'a');
create foreign table bad (a int options (table_name 'a')) server shop;
create foreign table bad (a int) server missing;
import foreign schema sales from server shop into missing;
drop server shop;
drop extension postgres_fdw;

-- Only a superuser can lend the server's own identity.
grant create on schema public to fdw_reader;
set role fdw_reader;
create foreign table mine (a int) server shop;
reset role;
grant usage on foreign server shop to fdw_reader;
set role fdw_reader;
create foreign table mine (a int) server shop;
alter user mapping for fdw_reader server shop options (add password_required 'false');
alter user mapping for fdw_reader server shop options (add sslkey '/key');
alter user mapping for fdw_reader server shop options (drop password);
table mine;
reset role;

set client_min_messages = warning;
drop extension postgres_fdw cascade;
select count(*) from pg_foreign_table;
drop owned by fdw_reader;
drop role fdw_reader;
