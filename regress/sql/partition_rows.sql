-- Rows are routed to partitions, move between them, and keep the rules of both.
create table orders (id int not null, day date not null, region text default 'fr', amount numeric(8, 2) default 1, primary key (id, day, region))
partition by range (day);
create table orders_jan partition of orders for values from ('2024-01-01') to ('2024-02-01');
-- Its columns have another order, and other ids.
create table orders_feb (gone int, amount numeric(8, 2), region text not null, day date not null, id int not null);
alter table orders_feb drop column gone;
alter table orders attach partition orders_feb for values from ('2024-02-01') to ('2024-03-01');
create table orders_mar partition of orders for values from ('2024-03-01') to ('2024-04-01') partition by list (region);
create table orders_mar_eu partition of orders_mar for values in ('de', 'fr');
create table orders_mar_us partition of orders_mar (amount default 7, check (amount > 0)) for values in ('us');
create view placed as select tableoid::regclass::text as leaf, * from orders;

insert into orders values (1, '2024-01-31', 'de', 1), (2, '2024-02-01', 'fr', 2), (3, '2024-03-01', 'us', 3), (4, '2024-03-31', 'fr', 4)
returning tableoid::regclass, *;
insert into orders values (5, '2024-04-01', 'de');
insert into orders values (5, '2024-03-01', 'jp');
insert into orders values (5, '2024-03-01', 'us', -1);
insert into orders values (2, '2024-02-01');
insert into orders_mar values (5, '2024-02-01', 'de');
insert into orders_mar_us values (5, '2024-03-02', 'de');
insert into orders_mar_us (id, day, region) values (5, '2024-03-02', 'us');
insert into orders (id, day, region) values (6, '2024-03-02', 'us');
copy orders from stdin;
7	2024-02-07	es	7
8	2024-01-08	it	8
\.
\set VERBOSITY terse
copy orders from stdin;
9	2024-02-07	es	7
10	2023-01-08	it	8
\.
\set VERBOSITY default
select * from placed order by id;
select * from only orders;
select * from orders_feb order by id;
select * from orders_mar order by id;

update orders set day = day + 1 where id in (1, 2) returning tableoid::regclass, *;
update orders set region = 'de', amount = amount * 10 where id = 3 returning tableoid::regclass, *;
update orders set day = '2024-03-15', region = 'us' where id = 7;
update orders set day = '2025-01-01' where id = 8;
update orders_jan set day = '2024-02-02';
update orders_mar set day = '2024-02-02' where id = 4;
update orders_mar set region = 'fr' where id = 5;
insert into orders values (2, '2024-02-02', 'fr', 5), (11, '2024-01-11', 'nl', 11)
on conflict (id, day, region) do update set amount = orders.amount + excluded.amount returning *;
insert into orders values (2, '2024-02-02'), (12, '2024-02-12') on conflict do nothing;
merge into orders o using (values (1, 20), (8, 0), (13, 13), (11, 30)) s (id, days) on o.id = s.id
when matched and s.days = 0 then delete
when matched then update set day = o.day + s.days
when not matched then insert values (s.id, date '2024-01-01' + s.days, 'new');
delete from orders where region = 'us' and amount = 1 returning tableoid::regclass, *;
select * from placed order by id;
select * from orders where id = 2 for update;
begin;
declare c cursor for select * from orders where id = 13 for update;
fetch c;
update orders set day = '2024-02-13' where current of c;
select * from placed where id = 13;
rollback;

-- Foreign keys reach partitions from either side.
create table lines (n int, id int, day date, region text default 'fr', foreign key (id, day, region) references orders on update cascade on delete cascade)
partition by hash (n);
create table lines_0 partition of lines for values with (modulus 2, remainder 0);
create table lines_1 partition of lines for values with (modulus 4, remainder 1);
create table lines_3 partition of lines for values with (modulus 4, remainder 3);
insert into lines select n, 2, '2024-02-02' from generate_series(1, 6) n;
insert into lines values (7, 13, '2024-01-14', 'new');
\set VERBOSITY sqlstate
insert into lines values (8, 13, '2024-02-14');
insert into lines_0 values (1, 99, '2024-02-14');
update orders set day = '2024-01-02' where id = 2;
select tableoid::regclass, * from lines order by n;
alter table orders detach partition orders_jan;
truncate orders_jan;
drop table orders_jan;
delete from orders_jan where id = 2;
select * from lines;
\set VERBOSITY default
drop table lines;

-- A row that moves fires the triggers of a delete and an insert, and is an update to the statement's.
create function tell() returns trigger language plpgsql as $$
begin
    raise notice '% % % on %', tg_name, tg_when, tg_op, tg_table_name;
    return coalesce(new, old);
end $$;
create function list() returns trigger language plpgsql as $$
begin
    raise notice 'old %, new %', (select array_agg(o order by id) from o), (select array_agg(n order by id) from n);
    return null;
end $$;
create trigger before_row before insert or update or delete on orders for each row execute function tell();
create trigger after_row after insert or update or delete on orders for each row execute function tell();
create trigger whole after update on orders referencing old table as o new table as n for each statement execute function list();
create trigger of_leaf before update on orders_feb for each statement execute function tell();
update orders set day = '2024-02-14' where id = 13;
update orders set amount = 0 where id = 13;
update orders_feb set amount = 1 where id = 13;
alter table orders disable trigger before_row;
insert into orders values (14, '2024-03-14', 'fr');
drop trigger after_row on orders_feb;
drop trigger after_row on orders;
drop trigger whole on orders;
create function stray() returns trigger language plpgsql as $$ begin new.day := '2024-01-05'; return new; end $$;
create trigger stray before insert on orders_feb for each row execute function stray();
\set VERBOSITY sqlstate
insert into orders_feb values (1, 'de', '2024-02-05', 15);
\set VERBOSITY default

-- Privileges and policies are those of the table that a statement names.
create role partition_clerk;
grant select, insert, update on orders to partition_clerk;
alter table orders enable row level security;
create policy french on orders using (region = 'fr');
set role partition_clerk;
select * from orders order by id;
select * from orders_mar;
insert into orders values (16, '2024-01-16', 'de');
update orders set day = '2024-01-14' where id = 14 returning tableoid::regclass, *;
reset role;
truncate orders_mar;
select * from placed order by id;
truncate only orders;
truncate orders;
select count(*) from orders;
drop table orders cascade;
drop role partition_clerk;

-- The function that a hash partition's constraint calls.
create table hashed_pairs (a int, b varchar) partition by hash (a, b);
select n, satisfies_hash_partition('hashed_pairs'::regclass, 3, 1, n, nullif(n, 4)::varchar) from generate_series(1, 8) n order by 1;
select satisfies_hash_partition('hashed_pairs'::regclass, 3, null, 1, 'a'::varchar);
select satisfies_hash_partition('hashed_pairs'::regclass, 3, 3, 1, 'a'::varchar);
select satisfies_hash_partition('hashed_pairs'::regclass, 3, 1, 1);
select satisfies_hash_partition('hashed_pairs'::regclass, 3, 1, 1, 2);
