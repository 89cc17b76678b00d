-- Writes that use all that is stored: the state of views, constraints, defaults, sequences and grants.
delete from everything where id % 2 = 1 or id < 0;
insert into everything select * from samples where id > 40 or id = 2;
delete from facts where n in (6, 8) or k = 3;
insert into facts values (9, 7, '2024-01-01 00:30'), (1, 8, '2024-01-01 02:00');
update dims set k = 4 where k = 2;
insert into trips values (1, 1, 'back', '2024-01-01 00:00+00', 3, 1), (4, null, 'loses', null, 0, 0), (20, 1, 'c1', null, 1, 7);
insert into meters values ('b', 4);
update loaded set n = -1 where id in (1, 4001);
select nextval('restarted'), nextval('shop.tickets');
insert into shop.customers (address, nick) values ('dee@example.org', 'd');
insert into shop.orders (customer, amount) values (4, 8);
update shop.regions set id = 5 where id = 1;
delete from shop.regions where id = 2;
delete from shop.customers where id = 3;
refresh materialized view shop.snapshot;
refresh materialized view shop.unfilled;
create table shop.later as select 1 as n;
-- fails
insert into loaded (id) values (4001);
-- fails
insert into shop.customers (address, nick) values ('ANN@example.org', 'e');
-- fails
insert into shop.customers (address) values ('eve@example.org');
-- fails
insert into shop.customers (address, nick, rank) values ('eve@example.org', 'e', 0);
-- fails
insert into shop.orders (customer, amount) values (99, 1);
-- fails
insert into shop.orders (customer, amount) values (1, 1000);
-- fails
insert into shop.sales values (2, '2024-03-01');
-- fails
insert into dims values (1, 'a second row for v_single');
-- fails
insert into shop.norway values (7, 'se');
-- fails
alter table facts drop n;
-- fails
drop type mood;
set role readers;
select count(*) from shop.later;
-- fails
delete from shop.orders;
