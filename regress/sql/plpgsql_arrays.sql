-- An array variable is read and changed in place, which no other variable and no handler may notice.
do $$
declare
    a text[] := '{one,two,three}';
    b text[] := a;
    item text;
begin
    a[2] := 'a longer one';
    a[1] := a[3];
    a := a || a[2];
    b := a || b[1];
    a[3] := null;
    a := array_append(a, null);
    a[cardinality(a) + 1] := '';
    raise notice '% % % %', a, b, a[4], a[7];
    foreach item in array a loop
        a[2] := 'x';
        a[4] := 'y';
        a := a || item;
    end loop;
    raise notice '%', a;
    a := b;
    raise notice '% %', a[5], a[2];
    a[8] := 'gap';
    a[-1] := 'before';
    a := 'first'::text || a;
    a := a || array['p', 'q'];
    a[1:2] := '{s,t}';
    raise notice '% % %', a, a[0], a[10];
end $$;
create domain short_list as int[] check (cardinality(value) <= 2);
create domain positive as int check (value > 0);
do $$
declare
    codes varchar(2)[] := '{ab}';
    list short_list := '{1,2}';
    counts positive[] := '{1}';
    grid int[] := '{{1,2},{3,4}}';
    last int[] := '[2147483646:2147483646]={1}';
    prices numeric(4,1)[] := '{1}';
begin
    begin codes := codes || 'long'::varchar; exception when others then raise notice '%', sqlerrm; end;
    begin codes[1] := 'long'; exception when others then raise notice '%', sqlerrm; end;
    begin list[3] := 3; exception when others then raise notice '%', sqlerrm; end;
    begin list := list || 3; exception when others then raise notice '%', sqlerrm; end;
    begin counts[1] := 0; exception when others then raise notice '%', sqlerrm; end;
    begin grid[3][1] := 5; exception when others then raise notice '%', sqlerrm; end;
    begin grid[3] := 5; exception when others then raise notice '%', sqlerrm; end;
    begin grid := grid || 5; exception when others then raise notice '%', sqlerrm; end;
    begin grid[1][null] := 5; exception when others then raise notice '%', sqlerrm; end;
    begin grid[1][1] := 1 / (grid[1][1] - 1); exception when others then raise notice '%', sqlerrm; end;
    begin last := last || 2; exception when others then raise notice '%', sqlerrm; end;
    grid[2][1] := null;
    grid[2][2] := grid[1][2] * 10;
    counts[2] := 7;
    prices[2] := 2.26;
    prices := prices || 3.35;
    raise notice '% % % % % % % %', codes, list, list[2], counts, grid, grid[2][2], last, prices;
end $$;
create type stop as (name text, waits int[]);
create function extended(stops stop[], depth int) returns stop[] language plpgsql as $$
declare
    here stop := ('start', '{1}');
    held cursor for select stops;
    seen stop[];
begin
    open held;
    here.waits[2] := depth;
    stops[1].name := 'depth ' || depth;
    stops := stops || here;
    if depth > 0 then
        stops[2] := (extended(stops, depth - 1))[3];
    end if;
    fetch held into seen;
    close held;
    raise notice '%', seen;
    return stops;
end $$;
select extended('{"(a,{})"}', 1);
-- Members change their length, and come to be NULL and cease to be, in no order.
do $$
declare
    words text[];
    numbers int[];
    amounts numeric[] := '{}';
    state bigint := 1;
    at int;
    trace text := '';
begin
    for i in 1..3000 loop
        state := state * 48271 % 2147483647;
        at := state % (coalesce(cardinality(words), 0) + 1) + 1;
        if state % 13 = 0 then
            at := coalesce(cardinality(words), 0) + 1;
        end if;
        words[at] := repeat('w', nullif(state % 200, 5)::int);
        numbers[at] := nullif(state % 97, 5);
        amounts[at] := coalesce(amounts[at / 2], 0) + state / 1000.0;
        at := state / 7 % (cardinality(words) + 2);
        trace := md5(concat_ws(',', trace, words[at], numbers[at], round(amounts[at], 3)));
    end loop;
    raise notice '% % %', cardinality(words), trace, md5(words::text || numbers::text);
end $$;
