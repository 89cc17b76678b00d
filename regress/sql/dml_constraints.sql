-- NOT NULL, CHECK, and generated and identity columns.
create table item (
    id int generated always as identity primary key,
    name text not null,
    price numeric check (price > 0),
    gross numeric generated always as (price * 1.2) stored check (gross < 1000)
);
insert into item (name, price) values ('pen', 2), ('ink', null) returning *;
insert into item (name, price) values ('free', 0);
insert into item (name, price) values (null, 1);
insert into item (name, price) values (repeat('long ', 20), 900);
insert into item values (7, 'cap', 1);
insert into item overriding system value values (7, 'cap', 1, default) returning *;
insert into item (name, gross) values ('cap', 1);
update item set price = 10 where name = 'ink' returning *;
update item set gross = 1;
update item set name = null where id = 1;

-- Unique keys, whatever the distribution key.
create table seat (id int, aisle int, place numeric, code char(3), unique (aisle, place), unique nulls not distinct (code));
insert into seat values (1, 1, 1.0, 'a'), (2, 1, null, 'b'), (3, 1, null, null);
insert into seat values (4, 1, 1.00, 'c');
insert into seat values (4, 2, 1, 'a  ');
insert into seat values (4, 2, 1, null);
insert into seat values (4, 2, 1, 'd'), (5, 2, 1, 'e');
update seat set code = 'a' where id = 2;
begin;
delete from seat where id = 1;
insert into seat values (6, 1, 1, 'a');
savepoint s;
update seat set code = 'z' where id = 6;
insert into seat values (7, 7, 7, 'a');
rollback to s;
insert into seat values (8, 8, 8, 'z');
commit;
select * from seat;
create table ticket (n int primary key);
insert into ticket select generate_series(1, 10000);
insert into ticket select generate_series(10000, 20000);
update ticket set n = n - 1;
select min(n), max(n), count(*) from ticket;
create table rank (n int unique deferrable, m int unique deferrable initially deferred);
insert into rank values (1, 1), (2, 2);
update rank set n = 3 - n;
update rank set n = 1;
begin;
update rank set m = 2 where n = 2;
update rank set m = 1 where n = 1;
commit;
begin;
insert into rank values (3, 1);
commit;
select * from rank;

-- Foreign keys.
create table team (id bigint primary key, name text unique);
create table player (id int primary key, team int references team on update cascade on delete cascade, mentor int references player on delete set null);
create table goal (player int default 0 references player on delete set default, team varchar(10) references team (name));
insert into team values (1, 'reds'), (2, 'blues'), (3, 'greens');
insert into player values (0, null, null), (10, 1, 11), (11, 1, null), (20, 2, 10), (30, 3, 30);
insert into player values (40, 4, null);
insert into goal values (10, 'blues'), (20, null);
update goal set team = 'pinks';
update team set name = 'navy' where id = 2;
update team set id = id + 10;
select * from player;
delete from team where name = 'reds';
select * from player;
select * from goal;
delete from player where id = 0;
delete from team where name = 'blues';
with t as (insert into team values (5, 'golds')) insert into player values (50, 5, 50);
with g as (delete from goal) delete from team;
select * from player;

create table region (a int, b text, primary key (a, b));
create table shop (a int, b text, foreign key (b, a) references region (b, a) match full on delete restrict deferrable initially deferred);
insert into shop values (null, null);
insert into shop values (1, null);
begin;
insert into shop values (1, 'x'), (2, 'y');
insert into region values (1, 'x');
delete from shop where a = 2;
commit;
begin;
insert into shop values (3, 'z');
set constraints all immediate;
rollback;
delete from region;
begin;
update region set a = 9;
insert into region values (1, 'x');
commit;
select * from region;

create table chain (id int primary key, previous int references chain on delete cascade);
insert into chain select g, nullif(g - 1, 0) from generate_series(1, 300) g;
delete from chain where id = 3;
select * from chain;
drop table item, seat, ticket, rank, goal, player, team, shop, region, chain;
