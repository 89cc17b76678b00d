-- requires: gpgo
-- The keys 391 and 32728 collide under the hash that once stood for them in another engine's state.
create table clicks (id bigint, at timestamp, amount float8);
create table owners (id bigint primary key, name text);
insert into owners values (391, 'ann'), (32728, 'bob');
insert into clicks values (391, '2024-01-01 10:01', 1), (32728, '2024-01-01 10:02', 10);
create incremental materialized view totals as select id, count(*), sum(amount), max(amount) from clicks group by id;
create incremental materialized view windows as
    select id, date_bin('10 minutes', at, '2024-01-01') as start, sum(amount) from clicks group by 1, 2;
create incremental materialized view named as select name, amount from clicks join owners using (id);
create incremental materialized view best as
    select id, amount from (select *, row_number() over (partition by id order by amount desc) n from clicks) s where n = 1;
insert into clicks values (391, '2024-01-01 10:11', 2), (32728, '2024-01-01 10:03', 20), (32728, '2024-01-01 09:59', 30);
delete from clicks where amount = 30;
select * from totals;
select * from windows;
select * from named;
select * from best;

-- A transaction sees its own writes, and a sum of floats does not drift.
prepare ann as select count, sum from totals where id = 391;
execute ann;
begin;
insert into clicks values (391, null, 1e300), (391, null, 'NaN');
execute ann;
commit;
delete from clicks where at is null;
execute ann;

-- Views of views, unique indexes, cascades, and writes that the query cannot take.
create incremental materialized view overall as select count(*) as ids, 100 / sum(count) as share from totals;
create unique index on best (amount);
insert into clicks values (7, null, 20);
alter table clicks add foreign key (id) references owners on delete cascade;
delete from owners where name = 'bob';
select * from overall;
create incremental materialized view inverse as select 1 / sum(amount) as inverse from clicks;
insert into clicks values (391, null, -3);
update clicks set amount = -amount;
select round(inverse::numeric, 3) from inverse;
alter table clicks set distributed by (at);
select * from totals;
truncate clicks;
select * from overall;

explain refresh materialized view named;
explain refresh materialized view windows;
select viewname, state_bytes > 0 as has_state, commits > 0 as maintained from gpgo_incremental_views where viewname in ('overall', 'named');
alter table clicks drop column amount;
alter table clicks alter column amount type numeric;
insert into totals values (1, 1, 1, 1);
create incremental materialized view bad as select id, random() from clicks;
create incremental materialized view bad as select * from clicks where at < now();
-- A float's text follows extra_float_digits, and a time's DateStyle. An integer's follows nothing.
create incremental materialized view bad as select amount::float8::text from clicks;
create incremental materialized view bad as select 'at ' || at from clicks;
create table numbered (id int);
create incremental materialized view labels as
    select 'no. ' || id as label, jsonb_build_object('id', id) as doc, to_char(id, 'FM000') as code from numbered;
insert into numbered values (7);
select * from labels;
drop table numbered cascade;
create incremental materialized view bad as select id, gp_segment_id from clicks;
create incremental materialized view bad as select array_agg(id) from clicks;
create incremental materialized view bad as select * from clicks order by id limit 1;
create incremental materialized view bad as select rank() over (order by id) from clicks;
-- A join would divide for the rows that OR does not ask about.
create incremental materialized view bad as select * from clicks c where id = 0 or exists (select from owners o where o.id = 10 / c.id);
create function known(bigint) returns bool language sql immutable as 'select exists (select from owners where id = $1)';
create incremental materialized view bad as select * from clicks where known(id);

-- The outer rows of a subquery have a column, r, that only their own filter reads.
create table steps (k int, n int);
create incremental materialized view earlier as select k, (select count(*) from steps b where b.k < s.k)
    from (select k, row_number() over (partition by k order by n)::int r from steps) s where r = 1;
insert into steps values (1, 1), (1, 2), (2, 1);
select * from earlier order by k;
-- A scalar subquery may not gain a second row.
create table nicknames (id bigint, nickname text);
create incremental materialized view called as select name, (select nickname from nicknames n where n.id = o.id) from owners o;
insert into nicknames values (391, 'annie'), (7, 'one'), (7, 'two');
insert into nicknames values (391, 'nan');
insert into owners values (7, 'eve');
update nicknames set nickname = upper(nickname);
select * from called;

-- Names are not part of a view's state.
alter table nicknames rename nickname to alias;
alter table nicknames add column since date;
delete from nicknames;
select * from called;
select builds from gpgo_incremental_views where viewname = 'called';
set client_min_messages = warning;
drop table clicks, owners cascade;
