select pg_column_size(1), pg_column_size(1::int8), pg_column_size(true), pg_column_size(now()), pg_column_size(gen_random_uuid()), pg_column_size('a'::name), pg_column_size(null::int);
select pg_column_size('é'::text), pg_column_size('\x00ff'::bytea), pg_column_size('a'::char(5)), pg_column_size(b'101'), pg_column_size('{"a": 1}'::json), pg_column_size(interval '1 day');
select n, pg_column_size(n + 0) from unnest('{0,1,12345.678,1e20,0.00001,NaN}'::numeric[]) n;
select pg_column_size('{}'::int[]), pg_column_size(array[1, 2, 3]), pg_column_size(array[1, null]), pg_column_size(array['a', 'bcdef']), pg_column_size(array[[1::int2], [2::int2]]);
select pg_column_size(row()), pg_column_size(row(true, 1::int8, 'a'::text, 2)), pg_column_size(row(null::int, 1::int2));
create table t (id int, s text, n numeric, a int[]);
insert into t values (1, 'abc', 1.5, '{1}'), (2, repeat('x', 200), null, null);
select pg_column_size(id), pg_column_size(s), pg_column_size(n), pg_column_size(a), pg_column_size(t), pg_column_size(t.*), pg_column_compression(s) from t order by id;
