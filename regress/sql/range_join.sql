-- Joins on periods, with and without keys. Some periods overlap, some are empty, and some have a NULL end.
create table periods as
select n as id, nullif(n % 7, 6) as k, nullif(n * 37 % 5000, 74) as since, nullif(n * 37 % 5000 + case when n % 400 = 0 then 900 else n % 11 - 1 end, 113) as until
from generate_series(1, 3000) n;
create table events as select n as id, nullif(n % 9, 8) as k, nullif(n * 101 % 5200 - 100, 1) as at from generate_series(1, 9000) n;
select count(*), sum(p.id * e.id) from events e join periods p on e.at between p.since and p.until;
select count(*), sum(p.id * e.id) from events e join periods p on e.at > p.since and e.at < p.until;
select count(*), sum(p.id * e.id) from events e join periods p on e.k = p.k and e.at >= p.since and e.at < p.until;
select count(*), sum(p.id * e.id) from events e join periods p on e.k is not distinct from p.k and e.at >= p.since and e.at < p.until;
select count(*), count(p.id), sum(p.id) from events e left join periods p on e.k = p.k and e.at between p.since and p.until and e.id % 2 = p.id % 2;
select count(*), count(p.id), count(e.id) from events e full join periods p on e.k = p.k and e.at between p.since and p.until;
select count(*), sum(id) from events e where exists (select from periods p where e.k = p.k and e.at between p.since and p.until);
select count(*), sum(id) from periods p where exists (select from events e where e.k = p.k and e.at between p.since and p.until);
select count(*), sum(id) from periods p where not exists (select from events e where e.k = p.k and e.at between p.since and p.until);
select count(*), sum(a.id * b.id) from periods a join periods b on a.k = b.k and a.since <= b.until and b.since <= a.until;
-- Keys that are not words.
create table named as select id, k::text as k, lpad(since::text, 4, '0') as since, lpad(until::text, 4, '0') as until, since / 4.0 as low, until::float8 / 4 as high from periods;
create table marks as select id, k::text as k, lpad(at::text, 4, '0') as at, at * 0.25 as level, at::float8 / 4 as height from events;
select count(*), sum(p.id * e.id) from marks e join named p on e.k = p.k and e.at between p.since and p.until;
select count(*), sum(p.id * e.id) from marks e join named p on e.k = p.k and e.level >= p.low and e.height < p.high;
-- A bound is not computed for a row that has no pair.
select count(*) from events e join periods p on e.k = p.k and 7000 / (7 - e.k) between p.since and p.until;
