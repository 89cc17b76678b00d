-- Elements are found and replaced in the encoded array, whose members differ in length.
create table lists (id int, n int[], t text[]) distributed by (id);
insert into lists values (1, '{1,2,3}', '{a,bb,ccc}'), (2, '{NULL,2,NULL}', '{NULL,"",c}'), (3, '[-1:0]={7,8}', '[3:3]={x}'), (4, '{}', '{}'), (5, null, null);
select id, n[0], n[1], n[2], n[3], n[4], t[2], t[3], n || 9, array_append(t, null) from lists order by id;
update lists set n[2] = null, t[1] = 'longer' returning id, n, t;
update lists set n[4] = 4, t[4] = null, n[1] = 0 returning id, n, t;
select array_append('{{1},{2}}'::int[], 3);
select array_append('[2147483646:2147483646]={1}'::int[], 3);
do $$
declare
    squares numeric[];
    names text[] := '{}';
begin
    for i in 1..300 loop
        squares[i] := i * i;
        names := names || repeat('x', i);
    end loop;
    for i in 2..300 loop
        squares[i] := squares[i - 1] + length(names[i]);
    end loop;
    raise notice '% % %', squares[300], cardinality(squares), md5(names::text);
end $$;
