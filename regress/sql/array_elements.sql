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
-- A call remembers where the items of a long value start, and the next value may begin alike.
create table longs as
select v, array_agg(nullif(repeat('x', (i * i + i / 90 * v) % 7), 'xxx') order by i) as items,
    jsonb_agg(case i % 3 when 0 then to_jsonb(i * power(10, i / 90 * v)::int) when 1 then '"a, \"b"' else jsonb_build_array(i, v) end order by i) as doc
from generate_series(0, 2) v, generate_series(1, 100 + 20 * v) i group by v distributed replicated;
select md5(string_agg(concat_ws('|', items[i], doc -> i, replace(doc::text, '],', E'] ,\n')::json ->> i), ';' order by i, v))
from longs, (select i * 37 % 150 from generate_series(1, 300) i) s (i);
select v, doc -> 99, doc -> 100, doc -> -1, items[100], items[101] from longs order by v;
-- Slices and concatenations copy members as they are.
select a[2:3], a[:1][2:], a[2:][:2][2:2], a[3:2], a[9:], a || a, a[1:1] || a
from (values ('{{{a,NULL},{bb,c},{d,e}},{{f,gg},{NULL,NULL},{h,iii}}}'::text[]), ('[0:3]={a,NULL,"",dd}')) t (a);
select a[2:][2:3], a[1:2][1:1], a || '{7,8,9}'::int[], '{}' || a, a || null::int[], null::int[] || a from (values ('{{1,NULL,3},{4,5,6},{7,8,NULL}}'::int[])) t (a);
select array_position(a, null), array_position(a, 'b', 2), array_positions(a, 'b') from (values ('[0:3]={b,NULL,b,b}'::text[]), ('{}'), (null)) t (a);
-- ANY and ALL try no element after the one that decides a row.
create table tries (id int, word text, patterns text[]) distributed by (id);
insert into tries values (1, 'abc', '{x,NULL,b,(}'), (2, 'abc', '{x,NULL}'), (3, null, '{a}'), (4, null, '{}'), (5, 'abc', null), (6, 'abc', '{{x,y},{z,w}}');
select id, word ~ any (patterns), word !~ all (patterns), word ilike any ('{X%,NULL,A%}'), word like all ('{a%,%c}'), word not like all ('{NULL,a%}'),
    id <@ any ('{"[1,3)","[5,6)"}'::int4range[]), id < any ('{NULL,3}'), id >= all ('{2,4}')
from tries order by id;
-- A long array is searched as a set, in which equal values meet however they are written.
create collation caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
create table sought (id int, n numeric[], f float8[], w text[]) distributed by (id);
insert into sought values (1, '{1.00,2}', '{-0,NaN}', '{W1,w2}'), (2, '{2,NULL}', '{NULL}', '{w1}'), (3, '{}', '{0.5,1}', '{x}');
select id, n <@ ns, n && ns, ns @> n, f <@ fs, fs && f, w <@ ws, (w collate caseless) <@ ws, ns @> ns[2:], ns[2:] <@ ns[:39], ns[2:] @> ns[3:]
from sought, lateral (select
    array[null::numeric] || array(select i::numeric from generate_series(1, 40) i),
    array(select i::float8 from generate_series(0, 40) i) || 'NaN'::float8,
    array(select 'w' || i from generate_series(1, 40) i)) t (ns, fs, ws)
order by id;
select id, n <@ array(select i::numeric from generate_series(1, 40) i), f <@ (array(select i::float8 from generate_series(0, 40) i) || 'NaN'::float8),
    (w collate caseless) <@ array(select 'w' || i from generate_series(1, 40) i)
from sought order by id;
-- Many keys are looked up in one reading of a document.
select doc ?& keys, doc ?| keys, doc ?& (keys || '{NULL,other}'), doc ?| (keys[3:] || '{NULL}'), doc ? 'k2', doc @> whole, whole @> doc
from (select array_agg('k' || i order by i), jsonb_object_agg('k' || i, jsonb_build_object('n', i)) from generate_series(1, 12) i) t (keys, whole),
    lateral (values (1, whole), (2, whole - 'k9'), (3, whole || '{"k12": {}}'), (4, to_jsonb(keys)), (5, '"k2"'), (6, '{"x": {"k2": 1}}'), (7, '{}')) v (id, doc)
order by id;
