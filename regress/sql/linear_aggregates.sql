-- Many aggregates of linear functions of one column.
create table t (k int, a int, b int8, c int2);
select sum(a + 1), sum(2 * a), min(3 - a), max(a * -2), count(a + 1) from t;
insert into t select n % 3, nullif(n * 7 % 23 - 9, 5), n * 10000000000000000, n from generate_series(1, 50) n;
insert into t values (3, null, null, null), (4, 2147483640, 0, 32767), (4, -2147483640, 0, 0);
select k, sum(a + 1), sum(2 * (a - 4) + 3), min(3 - a), max(a * -2), max(-1 * (5 - a)), min(0 * a), count(a + 1), avg(a - 7) from t where k < 4 group by k order by k;
select sum(b + 1), sum(b * 3), sum(5 - b), min(b * -3), max(b + 2), avg(b + 3) from t;
select sum(c + 1), sum(c + 2), sum(c * 3), min(c - 1), max(c + 100000::int8) from t;
select k, sum(a + 1), sum(a + 2), sum(a + 3), sum(a + 4), sum(a + 7) from t group by k order by k;
-- A row that overflows fails the query, whichever end it is at, and whether or not its group is shown.
select sum(a + 1), sum(a + 2), sum(a + 3), sum(a + 4), sum(a + 8) from t;
select sum(a + 1), sum(a + 2), sum(a + 3), sum(a + 4), max(a - 9) from t;
select sum(a + 1), sum(a + 2), sum(a + 3), sum(a + 4), count(a + 10 - 10) from t;
select k, sum(a + 1), sum(a + 2), sum(a + 3), sum(a + 4), sum(a + 8) from t group by k having count(*) > 2 order by k limit 1;
select sum(c + 1), sum(c + 2), sum(c + 3), sum(c + 4), sum(c + 1::int2) from t;
