-- requires: 3 segments
-- The planner takes an index where it reads little of a table, and only there.
create table events (id int primary key, token text, account int, state text);
insert into events select g, md5(g::text), g * 7 % 20000, case when g % 5000 = 0 then 'open' else 'done' end from generate_series(1, 200000) g;
create index by_token on events (token);
create index by_upper on events (upper(token));
create index by_account on events (account, id);
create index still_open on events (account) where state = 'open';
create table few (id int);
insert into few values (1), (2), (3);

explain (costs off) select * from events where token between 'abc' and 'abd';
explain (costs off) select * from events where token > '1';
explain (costs off) select * from events where token like 'abc%';
explain (costs off) select * from events where account = 7;
explain (costs off) select * from events where account = 7 order by id desc limit 1;
explain (costs off) select * from events order by token limit 10;
explain (costs off) select * from events order by token limit 100000;
explain (costs off) select * from events where upper(token) = 'ABC';
explain (costs off) select * from events where state = 'open';
explain (costs off) select * from events where state = 'done';
explain (costs off) select * from few join events using (id);
explain (costs off) select * from events where account in (select id from few);
explain (costs off) select * from events a join events b using (id);

-- A prepared range is planned again when its width changes.
prepare tokens(text) as select count(*) from events where token > $1;
explain (costs off) execute tokens('fff');
explain (costs off) execute tokens('1');
