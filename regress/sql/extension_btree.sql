-- btree_gin and btree_gist.
create table t (n int, s text, at timestamptz, tags text[]);
create index on t using gin (n);
create index on t using gist (n);
create extension btree_gin;
create extension btree_gist;
create index on t using gin (n, s, tags);
create index on t using gist (n, at);
\d t
insert into t (n) select generate_series(1, 100);
select n, n <-> 42 from t order by n <-> 42, n limit 3;
select 1::int2 <-> 5::int2, 9::int8 <-> 2::int8, 1.5::float4 <-> 1::float4, 1.5::float8 <-> 4::float8, 7::oid <-> 9::oid, 3::money <-> 5::money, date '2020-01-01' <-> '2020-03-01';
select time '10:00' <-> '12:30', timestamp '2020-01-01' <-> '2020-02-03 04:00', timestamptz '2020-01-02Z' <-> '2020-01-01Z', interval '1 day' <-> '3 days 1 hour';
select (-2147483648)::int <-> 1;
select (-2147483648)::int <-> 0;
\set VERBOSITY terse
drop extension btree_gist;
