-- RAISE, exception blocks and diagnostics.
create table account (id int primary key, balance int check (balance >= 0));
create table journal (n int);
insert into account select i, 10 from generate_series(1, 4) i;

do $$ begin raise notice '100%% of %, % and %', null::int, array[1, 2], row(1, 'a b'); raise warning 'w'; raise debug 'd'; end $$;
do $$ begin raise 'plain' using detail = 'Some ' || 1, hint = 'None.'; end $$;
do $$ begin raise division_by_zero; end $$;
do $$ begin raise using errcode = 'AB123'; end $$;
do $$ begin raise 'a' using message = 'b'; end $$;
do $$ begin raise '% %', 1; end $$;
do $$ begin raise no_such_condition; end $$;
do $$ begin raise; end $$;
do $$ begin assert 1 > 2, 'one is ' || 'less'; exception when others then raise notice 'not caught'; end $$;
set plpgsql.check_asserts = off;
do $$ begin assert false; end $$;
reset plpgsql.check_asserts;

-- A handler takes back the block's writes and settings, and keeps its variables.
create function withdraw(who int, amount int) returns text language plpgsql as $$
declare
    step text := 'start'; state text; broken text; relation text; detail text;
begin
    insert into journal values (who);
    begin
        step := 'tried';
        perform set_config('application_name', 'within', false);
        insert into journal values (-who);
        update account set balance = balance - amount where id = who;
    exception
        when unique_violation or sqlstate '22000' then return 'other';
        when integrity_constraint_violation then
            get stacked diagnostics state = returned_sqlstate, broken = constraint_name, relation = table_name, detail = pg_exception_detail;
            return concat_ws(' ', step, sqlstate = state, broken, relation, detail, current_setting('application_name') = 'within');
    end;
    return 'done';
end $$;
select withdraw(1, 11);
select withdraw(1, 3);
select * from journal order by n;

-- Nor does it take back what the calling statement writes meanwhile, on any segment.
create function tried(n int) returns int language plpgsql as $$
begin
    insert into journal values (n);
    return n / (n % 3);
exception when division_by_zero then
    return 0;
end $$;
create table numbers as select i as n, i % 7 as k from generate_series(1, 600) i;
create table copied (n int, k int);
truncate journal;
insert into copied select a.n, b.n from numbers a join numbers b on b.n = a.k + 1 where tried(a.n) >= 0;
select count(*), sum(n), sum(k), (select count(*) from journal) from copied;
create function looked_up(k int) returns int language plpgsql stable as $$
begin
    return 100 / (select min(n) - 1 from numbers where n > k);
exception when others then
    return -1;
end $$;
truncate copied;
insert into copied select n, looked_up(k) from numbers;
select count(*), sum(k) from copied;

-- The context names each caller.
create function inner_call(n int) returns text language plpgsql as $$
declare stack text;
begin
    get diagnostics stack = pg_context;
    if n = 0 then raise exception 'inner' using errcode = 'data_exception', column = 'c'; end if;
    return stack;
end $$;
create function outer_call(n int) returns text language plpgsql as $$
declare stack text;
begin
    select inner_call(n) into stack;
    return stack;
exception when data_exception then
    get stacked diagnostics stack = pg_exception_context;
    raise notice '%', stack;
    begin
        perform 1 / n;
    exception when others then
        raise notice '%', sqlerrm;
    end;
    raise;
end $$;
select outer_call(1);
select outer_call(0);

-- A function that only computes fails for the rows that are asked for, and handles its own errors.
create function as_int(t text) returns int language plpgsql as $$
begin return t::int; exception when invalid_text_representation then return null; end $$;
select count(as_int(case when k = 0 then 'x' else n::text end)), sum(as_int(k::text)) from numbers;
create function inverse(n int) returns int language plpgsql as $$ begin return 12 / n; end $$;
select inverse(n) from (values (3), (2), (0)) v (n) limit 2;

-- Declared volatility is honoured.
create function sneaks() returns int language plpgsql stable as $$ begin delete from journal; return 1; end $$;
select sneaks();
create function counted() returns bigint language plpgsql stable as $$ begin return (select count(*) from journal); end $$;
create function counted_now() returns bigint language plpgsql as $$ begin return (select count(*) from journal); end $$;
truncate journal;
insert into journal select counted() * 10 + counted_now() from generate_series(1, 3) returning n;

-- A table that a waiting statement uses cannot go.
create function drops() returns int language plpgsql as $$ begin drop table journal; return 1; end $$;
select drops() from journal;

-- A function may prepare and execute statements, whose arguments are not its caller's. Some statements it cannot run.
create function run(statement text) returns text language plpgsql as $$
declare result text; begin execute statement into result; return result; end $$;
do $$ begin prepare inner_sum(int) as select $1 + 1; end $$;
prepare outer_text(int) as select run('execute inner_sum(10)') || ' ' || $1;
execute outer_text(7);
\set VERBOSITY sqlstate
select run('commit');
select run('vacuum');
begin;
declare own cursor for select run('fetch own');
fetch own;
rollback;

-- The default of a variadic parameter is the whole array.
create function listed(prefix text, variadic items int[] default '{7,8}') returns text language plpgsql as $$
begin
    return prefix || items::text;
end $$;
select listed('none'), listed('two', 1, 2), listed('spread', variadic array[3]);

-- The checks that a session can ask for.
\set VERBOSITY sqlstate
create type two_numbers as (a int, b int);
set plpgsql.extra_errors = 'all, too_many_rows';
set plpgsql.extra_warnings = 'all';
create function hides(n int) returns int language plpgsql as $$ declare n int := 1; begin declare m int; begin return n; end; end $$;
do $$ declare x int; y int; p two_numbers; begin
  select g into x from generate_series(1, 3) g;
  select 1 into x, y;
  select 1, 2, 3 into p;
  select 1, 2 into p;
  select 1, 2 into x, y;
end $$;
set plpgsql.extra_errors = shadowed_variables, too_many_rows;
create function hides_too() returns int language plpgsql as $$ declare n int; begin declare n int; begin return n; end; end $$;
select hides(5);
do $$ declare x int; begin select g into x from generate_series(1, 3) g; end $$;
set plpgsql.extra_errors = strict_multi_assignment;
do $$ declare x int; begin select 1, 2 into x; end $$;
reset plpgsql.extra_errors;
reset plpgsql.extra_warnings;
