-- Users' aggregates, in one stage and in two.
create table sample as select i as n, i % 3 as k, case when i % 5 > 0 then i end as sparse from generate_series(1, 3000) i;

create function add_square(total bigint, x int) returns bigint language plpgsql strict immutable as $$ begin return total + x::bigint * x; end $$;
create function plus(a bigint, b bigint) returns bigint language sql strict immutable return a + b;
create aggregate sum_squares(int) (sfunc = add_square, stype = bigint, initcond = '0', combinefunc = plus);
select k, sum_squares(sparse), sum_squares(distinct k) filter (where n > 10) from sample group by k order by k;
select sum_squares(n) from sample where false;
select n, sum_squares(n) over (order by n rows 1 preceding) from sample where n < 4 order by n;
select k, (select sum_squares(n) from sample where n < s.k) from sample s where n < 4 order by k;

-- A strict step without an initial value starts from the first one. The name of a built-in aggregate means nothing here.
create schema own;
create function lesser(a anyelement, b anyelement) returns anyelement language sql strict immutable as 'select least(a, b)';
create aggregate own.max(anyelement) (sfunc = lesser, stype = anyelement, combinefunc = lesser);
select own.max(sparse), own.max(sparse::text), own.max(null::date) from sample;

-- A polymorphic state, built-in functions, an order and a final function.
create aggregate gathered(anycompatible) (sfunc = array_append, stype = anycompatiblearray, initcond = '{}');
select gathered(sparse order by n desc) from sample where n < 7;
create type mean_state as (total numeric, weight numeric);
create function mean_step(s mean_state, x numeric, w numeric) returns mean_state language plpgsql as $$
begin s.total := s.total + x * w; s.weight := s.weight + w; return s; end $$;
create function mean_final(s mean_state) returns text language sql as $$ select round(s.total / nullif(s.weight, 0), 2)::text $$;
create aggregate weighted(x numeric, w numeric) (sfunc = mean_step, stype = mean_state, initcond = '(0,0)', finalfunc = mean_final);
select k, weighted(n, k) from sample group by rollup (k) order by k;
create function one_more(n bigint) returns bigint language sql return n + 1;
create aggregate tally(*) (sfunc = one_more, stype = bigint, initcond = 100);
create aggregate older (basetype = bigint, sfunc = plus, stype = bigint);
select tally(*), older(n) from sample;

alter aggregate tally(*) rename to counted;
create view counts as select counted(*) from sample;
select * from counts;
select aggfnoid, aggtransfn, aggcombinefn, aggfinalfn, aggtranstype::regtype, agginitval from pg_aggregate where aggfnoid in ('weighted'::regproc, 'sum_squares'::regproc) order by aggfnoid::text;
\da weighted
\set VERBOSITY sqlstate
create aggregate broken(int) (sfunc = add_square, stype = bigint);
create aggregate broken(int) (sfunc = missing, stype = bigint);
create aggregate broken(int) (stype = bigint);
create aggregate broken(int) (sfunc = add_square, stype = bigint, initcond = 'x');
drop function add_square;
drop aggregate plus(bigint, bigint);
drop aggregate counted(*);
drop aggregate sum_squares(int);
drop function add_square;

select max(row(k, n)), min(row(k, 'x' || n)) from sample;
