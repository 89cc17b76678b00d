-- Indexes give the answers of a scan, over files, the tail and a transaction's own writes.
create table items (id int primary key, shelf int, name text, price numeric(8, 2), weight float8, sold date);
insert into items
select g, nullif(g % 50, 0), nullif(md5(g::text), md5('7')), (g * 37 % 1000) / 4.0, nullif(g % 11 - 5, 3), date '2024-01-01' + g % 400
from generate_series(1, 6000) g;
create index on items (shelf, price desc);
create index on items (name);
create index on items (upper(name));
create index on items (price);
create index on items (weight);
create index on items (sold) where shelf < 5;
create index on items ((100 / (shelf - 7))) where shelf <> 7;
insert into items values (6001, 1, 'ab%c', 0.25, 'NaN', null), (6002, 1, 'ab_c', null, '-0', '2024-01-02'), (6003, null, 'abé', 999.99, '-Infinity', null);
delete from items where id % 13 = 0;
update items set price = price + 1000 where id % 1000 = 1;
set enable_seqscan = off;

-- Ranges.
select id from items where id between 10 and 15 order by id;
select id from items where id > 5997 order by id;
select count(*) from items where id > 10 and id < 5;
select count(*) from items where id < null;
select count(*) from items where id < 5000000000;
select id from items where id > 1.5 and id < 3.5 order by id;
select count(*), min(price), max(price) from items where price > 10.251 and price <= 10.999;
select count(*) from items where price = 10.251;
select count(*) from items where price in (10.25, 10.250, 10.251, null);
select count(*) from items where price < 1e20;
select id from items where weight > 5 order by id;
select count(*) from items where weight = 0;
select count(*) from items where weight >= '-0' and weight < 1;
select count(*) from items where weight is null;
select id from items where id > (select max(id) - 2 from items) order by id;
select id from items where id = (select max(id) from items where false);

-- Leading columns and prefixes of text.
select count(*) from items where shelf = 3;
select count(*), max(price) from items where shelf = 3 and price < 30;
select id from items where shelf = 1 and price is null;
select count(*) from items where shelf in (1, 2) and price < 30;
select name from items where name like 'abc%' order by name;
select name from items where name like 'ab_c' order by name;
select name from items where name like 'ab\%%';
select name from items where name like 'ab!_%' escape '!';
select name from items where name like 'abé%';
select count(*) from items where name like '%ab';
select count(*) from items where name like null;
select count(*) from items where starts_with(name, 'ab');

-- The first rows in an order.
select id from items order by id desc limit 3;
select id, price from items order by price, id limit 4 offset 2;
select id, price from items order by price desc, id limit 3;
select id, price from items order by price desc nulls last, id limit 3;
select id, price from items order by price nulls first, id limit 2;
select id, price from items where shelf = 1 order by price desc, id limit 4;
select id, name from items where id % 1500 = 0 order by name limit 3;
select id, shelf from items order by shelf desc, price, id limit 3;
select id from items order by id limit 0;
select count(*) from (select from items order by id limit null) s;
select count(*) from (select from items order by price fetch first 2 rows with ties) s;

-- Expressions and predicates.
select id from items where upper(name) = upper(md5('77'));
select id from items where upper(name) like 'FFF%' order by id;
select id from items order by upper(name) limit 2;
select count(*) from items where sold = '2024-01-02' and shelf < 5;
select count(*) from items where sold = '2024-01-06' and shelf <= 5;
select count(*) from items where sold < '2024-01-09' and shelf in (1, 4);
select count(*) from items where sold < '2024-01-09' and shelf in (1, 6);
select count(*) from items where sold < '2024-01-09' and (shelf = 1 or shelf is null);
select count(*) from items where shelf = 9 and 100 / (shelf - 7) = 50;

-- Joins.
create table wanted (id bigint, shelf int, price numeric);
insert into wanted values (1, 1, 9.25), (1, 1, 9.251), (13, 2, 18.5), (null, null, null), (6003, 60, 999.990);
select w.id, i.name from wanted w join items i on i.id = w.id order by 1;
select w.id, i.shelf from wanted w left join items i on i.id = w.id and i.shelf = 1 order by 1;
select w.price, count(i.id) from wanted w left join items i on i.price = w.price group by 1 order by 1;
select w.id, count(*) from wanted w join items i on i.shelf = w.shelf and i.id > w.id group by 1 order by 1;
select id from wanted w where exists (select from items i where i.shelf = w.shelf) order by 1;
select id from wanted w where not exists (select from items i where i.id = w.id) order by 1;
select id from items where id in (select id from wanted) order by 1;
select id, (select price from items i where i.id = w.id) from wanted w order by 1;
select (select price from items i where i.shelf = w.shelf) from wanted w;
select w.id, l.id from wanted w, lateral (select id from items i where i.id > w.id order by id limit 1) l order by 1;

-- A statement does not see its own writes, and later ones do.
begin;
update items set id = id + 10000 where id > 5990;
select count(*), min(id) from items where id > 5990;
savepoint s;
insert into items select i.id + 20000, i.shelf from wanted w join items i on i.shelf = w.shelf and w.price = 18.5;
delete from items i using wanted w where i.id = w.id;
select id from items order by id desc limit 2;
select id from items order by id limit 2;
rollback to s;
select id from items order by id desc limit 2;
select id from items order by id limit 2;
commit;

-- Keys longer than an index keeps.
create table long_keys (k text, n int);
insert into long_keys select repeat('x', 300) || lpad(g::text, 4, '0'), g from generate_series(1, 5000) g;
create index on long_keys (k, n);
select n from long_keys where k = repeat('x', 300) || '0042';
select n from long_keys where k > repeat('x', 300) || '4997' order by n;
select n from long_keys where k like repeat('x', 300) || '001%' and n > 17 order by n;
select n from long_keys order by k desc limit 2;
select n from long_keys where k = repeat('x', 300) || '0042' order by n nulls first limit 2;

-- A reader's search_path does not change what an index has for others.
create function code(int) returns int immutable language sql as 'select abs($1) * 2';
create schema other;
create function other.abs(int) returns int immutable language sql as 'select 0 - $1';
create table coded (n int);
create index on coded (code(n));
insert into coded values (1), (2), (3);
set search_path = other, pg_catalog, public;
select count(*) from coded where code(n) = 100;
reset search_path;
select n from coded where code(n) = 4;
