-- Declarations, control structures, dynamic SQL, cursors and sets.
create table item (id int primary key, name varchar(8) not null, price numeric(6, 2), tags text[]);
insert into item values (1, 'bolt', 0.25, '{small}'), (2, 'nut', 0.10, '{small,round}'), (3, 'gear', 12.50, null);
create type pair as (a int, b text);
create domain positive as int not null check (value > 0);

-- Variables take their declared types, by assignment casts or else through text.
do $$
<<outer_block>>
declare
    k constant int := 7;
    n item.price%type := 1.005;
    same n%type = k / 2.0;
    r item%rowtype;
    names item.name%type[] default array['x', 'y'];
    flag boolean := 'yes';
    d date := 20240229;
    other alias for k;
begin
    raise notice '% % % % % % %', other, n, same, r, names, flag, d;
    declare
        k text := k || '!';
    begin
        raise notice '% %', k, outer_block.k;
    end;
    r.name := 'washer';
    r.price := 2;
    raise notice '% % %', r, r is null, r.id is null;
end $$;
do $$ declare v varchar(2) := 'ab'; begin v := v || 'c'; end $$;
do $$ declare v int not null := 1; begin v := null; end $$;
do $$ declare v positive; begin end $$;
do $$ declare v positive := 1; begin v := v - 1; end $$;
do $$ declare k constant int := 1; begin k := 2; end $$;
do $$ begin missing := 2; end $$;
do $$ declare a int; a text; begin end $$;
create function broken() returns int language plpgsql as $$ begin return 1 + ; end $$;
create function broken() returns int language plpgsql as $$ declare v no_such_type; begin return 1; end $$;
create function broken() returns int language plpgsql as $$ begin if true then return 1; end $$;

-- Parts of arrays, rows and jsonb.
do $$
declare
    a int[];
    m int[] := '{{1,2},{3,4}}';
    ps pair[];
    j jsonb := '{}';
    r record;
begin
    for i in 1..3 loop a[i] := i * i; end loop;
    a[5] := (select max(id) from item);
    a[1:2] := array[-1, -2];
    m[2][1] = '30';
    ps[2].b := 'two';
    ps[2].a := 2.4;
    j['k']['l'] := '5';
    select 1 as x, array[1, 2] as y into r;
    r.y[2] := 9;
    raise notice '% % % % % %', a, m, ps, j, r, row_to_json(r);
end $$;

-- Control structures.
create function classify(n int) returns text language plpgsql immutable as $$
begin
    if n is null then return 'none'; elsif n < 0 then return 'negative'; end if;
    case n
        when 0 then return 'zero';
        when 1, 2, 3 then return 'few';
        else
            case when n % 2 = 0 then return 'even'; when n < 100 then return 'odd'; end case;
    end case;
end $$;
select n, classify(n) from unnest(array[null, -4, 0, 2, 8, 9]) n;
select classify(101);
do $$
declare
    total int := 0; part int[]; x int; y text;
begin
    <<rows>> for i in reverse 9..1 by 2 loop
        for j in 1..i loop
            continue rows when j > 2;
            exit rows when i = 3;
            total := total + 10 * i + j;
        end loop;
    end loop;
    while total > 400 loop total := total - 7; end loop;
    <<early>> begin exit early; total := 0; end;
    foreach part slice 1 in array array[[1, 2], [3, 4]] loop raise notice 'slice %', part; end loop;
    foreach x, y in array array[(1, 'a'), (2, null)]::pair[] loop raise notice '% %', x, y; end loop;
    raise notice '% %', total, found;
end $$;

-- Queries: INTO, FOUND, ROW_COUNT, and which of a variable and a column a name means.
do $$
declare
    r record; n int; t text; rows bigint;
begin
    select * into r from item where id = 2;
    raise notice '% % %', r.name, r, found;
    select id, name into n, t from item where false;
    raise notice '% % %', n, t, found;
    update item set price = price * 2 where id < 3;
    get diagnostics rows = row_count;
    insert into item (id, name) values (r.id + 2, r.name || 's') returning id into n;
    perform from item where id = n;
    raise notice '% % %', rows, n, found;
    delete from item where id = n returning * into r;
    raise notice '% %', r, (select count(*) from item where id = r.id);
end $$;
do $$ declare n int; begin select id into strict n from item; end $$;
do $$ #print_strict_params on
declare n int; wanted text := 'it''s'; begin select id into strict n from item where name = wanted; end $$;
do $$ declare n int; begin update item set price = price returning id into n; end $$;
do $$ begin select 1; end $$;
do $$ declare n int := (select id from item); begin end $$;
do $$ declare id int := 1; begin perform id from item; end $$;
do $$ #variable_conflict use_variable
declare id int := 9; begin raise notice '%', (select sum(id) from item); end $$;
do $$ #variable_conflict use_column
declare id int := 9; begin raise notice '%', (select sum(id) from item); end $$;
do $$ declare item text := 'scalar'; begin raise notice '%', (select max(item.id) from item); end $$;
do $$ begin perform from no_such_table; end $$;

-- One record takes rows of different shapes, and one statement must follow it.
do $$
declare r record; q text;
begin
    foreach q in array array['select 1 as v', 'select 2 as w, 2 as v'] loop
        execute q into r;
        raise notice '%', r;
    end loop;
end $$;

-- EXECUTE, DDL and temporary tables.
create function load(target text, least_id int) returns bigint language plpgsql as $$
declare n bigint; line text;
begin
    create temp table staged on commit drop as select * from item where id >= least_id;
    execute format('create table %I (like staged); insert into %1$I select * from staged', target);
    get diagnostics n = row_count;
    execute format('select count(*) + $1 from %I where name <> $2', target) into strict n using n * 100, 'gear';
    for line in execute 'show search_path' loop raise notice '%', line; end loop;
    return n;
end $$;
select load('Odd "name"', 2);
select count(*) from "Odd ""name""";
do $$ begin execute null; end $$;
do $$ begin execute 'select 1 +'; end $$;
do $$ begin execute 'select 1 / (id - 1) from item'; end $$;

-- Sets, outputs, defaults, variadic and polymorphic parameters.
create function cheap(under numeric default 1) returns setof item language plpgsql stable as $$
declare r item;
begin
    for r in select * from item where price < under order by id loop
        r.name := upper(r.name);
        return next r;
    end loop;
    return query select * from item where price >= under;
    return query execute 'select * from item where id = $1' using 0;
    raise notice '%', found;
end $$;
select * from cheap();
select (cheap(under => 0.3)).name limit 1;
create function squares(n int) returns table (i int, square bigint) language plpgsql as $$
begin
    for k in 1..n loop i := k; square := k::bigint * k; return next; end loop;
end $$;
select count(*), sum(square) from squares(5000);
select n, s.* from generate_series(0, 2) n left join lateral squares(n) s on true order by 1, 2;
select squares(2);
create function wrong_rows() returns setof pair language plpgsql as $$ begin return query select 1, 2; end $$;
select * from wrong_rows();
create function extremes(variadic xs anyarray, out lo anyelement, out hi anyelement) language plpgsql as $$
declare x lo%type;
begin
    foreach x in array xs loop lo := least(lo, x); hi := greatest(hi, x); end loop;
end $$;
select * from extremes(3, 1, 2);
select extremes(variadic array['b', 'a']);
create function twice(x anyelement) returns anyelement language plpgsql strict as $$
declare result alias for $0; begin result := x + $1; return result; end $$;
select twice(2), twice(1.25), twice(interval '1 day'), twice(null::int);
create function any_record(wide boolean) returns record language plpgsql as $$
declare r record;
begin
    if wide then select id, name into r from item order by id; else r := row(0); end if;
    return r;
end $$;
select any_record(true), any_record(false);
select * from any_record(true) as (n int, t varchar);
select * from any_record(false) as (n int, t varchar);
do $$ declare r record := any_record(true); begin raise notice '%', r.name; end $$;
create function no_return() returns int language plpgsql as $$ begin end $$;
select no_return();

-- Cursors.
create function opened(c refcursor default null) returns refcursor language plpgsql as $$
declare least_id int := 2;
begin
    open c for select id, classify(id), load_count() from item where id >= least_id order by id;
    least_id := 0;
    return c;
end $$;
create function load_count() returns bigint language plpgsql as $$ begin return (select count(*) from item); end $$;
begin;
select opened('mine');
fetch all from mine;
declare theirs cursor for select load_count() + id from item order by id;
do $$ declare c refcursor := 'theirs'; n int; begin fetch c into n; raise notice '%', n; end $$;
fetch theirs;
select opened('mine');
rollback;
do $$
declare
    between_ids cursor (lo int, hi int) for select id, name from item where id between lo and hi order by id;
    c refcursor; r record; n int;
begin
    for b in between_ids(hi := 2, lo := 1) loop raise notice '%', b.name; end loop;
    open between_ids(2, 3);
    move between_ids;
    fetch between_ids into r;
    fetch between_ids into n;
    raise notice '% % %', r, n, found;
    close between_ids;
    open c scroll for execute 'select id from item where id > $1 order by id' using 0;
    fetch last from c into n;
    fetch relative -2 from c into r;
    move forward all in c;
    get diagnostics n = row_count;
    raise notice '% %', r, n;
    close c;
    close c;
end $$;

-- Recursion, within its limit.
create function fib(n int) returns bigint language plpgsql as $$
begin return case when n < 2 then n else fib(n - 1) + fib(n - 2) end; end $$;
select fib(15);
create function endless(n int) returns int language plpgsql as $$ begin return endless(n + 1); end $$;
do $$ begin perform endless(1); exception when statement_too_complex then raise notice '%', sqlerrm; end $$;
set statement_timeout = '50ms';
\set VERBOSITY sqlstate
do $$ begin loop begin loop end loop; exception when others then end; end loop; end $$;
\set VERBOSITY default
reset statement_timeout;

\sf extremes
\df squares
