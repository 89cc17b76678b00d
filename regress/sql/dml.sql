-- UPDATE ... FROM, DELETE ... USING, RETURNING and writable CTEs.
create table stock (id int, name text, qty int default 10, price numeric(8,2));
insert into stock values (1, 'nut', 5, 0.10), (2, 'bolt', default, 0.25), (3, 'gear', null, 7) returning *;
insert into stock (name, id) select 'part ' || g, g from generate_series(4, 6) g returning id, qty * 2 as twice, 'new';
insert into stock default values returning stock;
delete from stock where id is null returning qty;
create table delivery (id int, qty int);
insert into delivery values (1, 100), (2, 200), (2, 200), (9, 900);
update stock s set qty = s.qty + d.qty from delivery d where d.id = s.id returning s.id, s.qty, d.qty;
update stock set (name, price) = (upper(name), price * 1.015), qty = default where id = 3 returning *;
update stock set (qty, price) = (select sum(qty), count(*) from delivery d where d.id = stock.id) where id in (2, 4) returning id, qty, price;
update stock set qty = 0 where false returning id;
update stock set qty = 1, qty = 2;
update stock set (qty, price) = (1, 2, 3);
update stock set qty = sum(qty);
delete from stock using delivery where stock.id = delivery.id and delivery.qty > 100 returning *;
update stock set id = id + 100 returning id, (select count(*) from delivery d where d.id = stock.id - 100);
select id, name from stock where id = 101;
select * from stock;

-- A statement does not see its own changes.
insert into delivery select id + 10, qty from delivery;
select count(*) from delivery;
with moved as (delete from delivery where id > 10 returning *)
insert into stock (id, qty) select id, sum(qty) from moved group by id;
with unread as (update delivery set qty = -qty) select sum(qty) from delivery;
select sum(qty) from delivery;
with a as (insert into delivery values (50, 1) returning id), b as (insert into delivery select id + 1, 2 from a returning id)
select * from a, b;
with a as (delete from delivery) select * from a;
select * from (with a as (delete from delivery returning *) select * from a) s;
select id, qty from stock where id < 100;

-- Enough rows for files, changed more than once in a transaction.
create table wide (id int, tag text, n numeric);
insert into wide select g, 'tag ' || g % 7, g / 100.0 from generate_series(1, 20000) g;
begin;
update wide set n = n + 1 where id % 2 = 0;
savepoint halfway;
update wide set id = -id, tag = null where id % 3 = 0;
delete from wide where id % 5 = 0;
select count(*), count(tag), sum(id), sum(n) from wide;
rollback to halfway;
delete from wide where id > 15000;
insert into wide select id + 100000, tag, n from wide where id <= 6000;
update wide set tag = 'late' where id > 105000;
commit;
select tag, count(*), sum(id), sum(n) from wide group by tag;
vacuum wide;
select count(*), count(tag), sum(id), sum(n) from wide;

-- FOR UPDATE
select id from wide order by id desc limit 2 offset 1 for update skip locked;
select s.id from stock s join delivery d on s.id = d.id + 100 for share of s nowait;
update wide set tag = 'claimed' where id = (select id from wide where tag = 'late' order by id limit 1 for update skip locked) returning id, tag;
select count(*) from wide for update;
select * from stock s left join delivery d using (id) for update;
select * from stock for update of nobody;
drop table stock, delivery, wide;
