-- Arrays, rows and JSON.
\set VERBOSITY sqlstate
\pset null NULL
\a
\t
SELECT v::text[] FROM unnest(ARRAY['{}', ' { a , "b c" ,NULL,"NULL", d\,e ,""} ', '{{1,2},{3,4}}', '[0:1]={a,b}', '[2]={a,b}', '{"\"\\"}', '{{},{}}', '{a b}']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT v, (pg_input_error_info(v, 'int[]')).sql_error_code FROM unnest(ARRAY['', '{', '{1,}', '{,1}', '{1}x', '{{1},2}', '{1,{2}}', '{{1},{2,3}}', '[1:3]={1}', '{x}', '{"1"2}', '[2:1]={}', '{{{{{{{1}}}}}}}']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT a FROM (VALUES ('{1,2}'::int[]), ('{1}'), ('{}'), ('{1,NULL}'), ('{-1,9}'), ('[0:1]={1,2}'), ('{{1,2}}'), (NULL)) t(a) ORDER BY a;
SELECT '{1.0}'::numeric[] = '{1.00}', '{1.26}'::numeric(3, 1)[], '{1.5,NULL}'::float8[]::int[], ARRAY[1, 2]::text[], '{abc}'::varchar(2)[], ARRAY[date '2001-01-01']::timestamp[], ARRAY[1] || 2.5, 0 || ARRAY[1], ARRAY[1] || NULL, NULL::int[] || 1, ARRAY['a'] || 'b'::text;
SELECT ARRAY[[1, 2]] || ARRAY[[3, 4]], ARRAY[1, 2] || ARRAY[[3, 4]], '[0:0]={1}'::int[] || ARRAY[2], array_prepend(0, '[5:5]={1}'::int[]), array_cat(NULL::int[], NULL), array_remove(ARRAY[NULL, 1], NULL), array_replace(ARRAY[NULL, 1], NULL, 0), array_position(ARRAY[1, NULL, 1], 1, 2);
SELECT ARRAY[[1, 2]] || ARRAY[3];
SELECT ARRAY[NULL, 1] @> ARRAY[NULL::int], ARRAY[1] @> '{}', array_length('{}'::int[], 1), cardinality('{}'::int[]), array_dims('{}'::int[]), array_fill(NULL::int, ARRAY[2, 1]), array_to_string(ARRAY[[1, 2], [3, NULL]], '-'), trim_array(ARRAY[[1], [2]], 1);
SELECT string_to_array('abc', NULL), string_to_array('abc', ''), string_to_array('', ','), string_to_array('a,,b', ',', ''), string_to_array(NULL, ',');
SELECT array_agg(a ORDER BY a), max(a), array_agg(DISTINCT a[1] ORDER BY a[1]) FROM (VALUES (ARRAY[1, 2]), (ARRAY[1, NULL])) t(a);
SELECT array_agg(a) FROM (VALUES (ARRAY[1, 2]), (ARRAY[1])) t(a);
SELECT '1 2'::int2vector, ('1 2'::oidvector)[0], '1 2'::int2vector::int[];
CREATE TYPE pair AS (n numeric(4, 1), s text);
SELECT v::pair FROM unnest(ARRAY['(1.25,a)', '(,)', '(1,"")', ' (1,"a,""b\\") ', '(1, x y )']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT v, pg_input_is_valid(v, 'pair') FROM unnest(ARRAY['', '(1)', '(1,a,b)', '(1,a', '(1,a)x', '(x,a)']) v ORDER BY v;
SELECT ROW(1, 'a b', NULL, ARRAY[1, 2], ROW('x"', '')), ARRAY[ROW(1, 'a')::pair], ROW(1, NULL)::pair = ROW(1.0, NULL)::pair, ROW(1, 'b')::pair > ROW(1, 'a')::pair;
SELECT v::json, v::jsonb FROM unnest(ARRAY[' {"b" :1, "aa":[ ], "a":2, "b":3} ', '1.50e1', '"\u00e9\n\/\ud83d\ude00"', '[{},null,-0]', '1E-3']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT v, (pg_input_error_info(v, 'json')).sql_error_code, (pg_input_error_info(v, 'jsonb')).sql_error_code FROM unnest(ARRAY['', '{a:1}', '[1,]', '01', '1 2', 'True', '"\u0000"', '"\ud83d"', '"\x"', '{"a"}']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT j FROM unnest('{null,1,1.5,-2,true,false,"\"a\"","\"\"",[],[1],"[1,2]",[[]],"{}","{\"a\":1}","{\"b\":0}"}'::jsonb[]) j ORDER BY j;
SELECT j -> 'a', j ->> 'a', j -> 0, j ->> -1, j #> '{}', j #>> '{a,0}', jsonb_typeof(j), j ? 'a', j @> '1', j || '[0]', j || '{"z":0}'
FROM unnest(ARRAY['{"a":[null,2]}', '{"a":null}', '[1,"a"]', '1', '"a"']::jsonb[]) WITH ORDINALITY t(j, n) ORDER BY n;
SELECT '{"a": 1,  "a": [2 ,3]}'::json -> 'a', '1'::json -> 0, '{"a":{"b":[1,2,{"c":3}]}}'::jsonb @> '{"a":{"b":[{},2.0]}}', '[[1]]'::jsonb @> '[1]', '{"a":1.0}'::jsonb = '{"a":1}', ('{"a":[5]}'::jsonb)['a'][0], '1.6'::jsonb::int, 'true'::jsonb::bool;
SELECT '"1"'::jsonb::int;
SELECT '1'::json = '1';
SELECT json_array_length('{}');
SELECT jsonb_each('[]');
SELECT jsonb_set(j, '{a,-9}', '0'), jsonb_set(j, '{a,9}', '0'), jsonb_set(j, '{x,y}', '0'), jsonb_set(j, '{x}', '0', false), jsonb_insert(j, '{a,-1}', '0', true), j #- '{a,-1}', j - '{a,x}'::text[], (j -> 'a') - 0, jsonb_pretty(j || '{"e":{},"f":[]}') FROM (VALUES ('{"a":[1,2]}'::jsonb)) t(j);
SELECT jsonb_set('[1]', '{a}', '0');
SELECT jsonb_insert('{"a":1}', '{a}', '0');
SELECT '1'::jsonb - 'a';
SELECT to_json(ROW(1.50, 'NaN'::float8, true, date '2001-02-03', timestamptz '2001-02-03 04:05', interval '1 day', E'a"\n\x01'::text, '\x01'::bytea, ARRAY[[1], [2]], '{"a": 1}'::json)), to_jsonb(1e20::float8), array_to_json(ARRAY[[1, 2], [3, 4]], true);
SELECT json_build_object('a', 1, 2, NULL, true, ARRAY['x']), json_build_array(), json_build_object(), jsonb_build_object('b', 1, 'a', json_build_array(1, 'x')), json_object('{{a,1},{b,NULL}}'), json_object('{a}', '{x}'), json_strip_nulls('{"a": null, "b": [null, {"c": null}]}');
SELECT json_build_object('a');
SELECT json_build_object(NULL, 1);
SELECT json_build_object(ARRAY[1], 1);
SELECT json_agg(t ORDER BY n), json_object_agg(n, s ORDER BY n), jsonb_agg(s ORDER BY n), jsonb_object_agg(n % 1, s ORDER BY n), json_agg(n) FILTER (WHERE false) FROM (VALUES (1, 'a'), (2, NULL)) t(n, s);
SELECT * FROM json_to_record('{"a":"1","b":[[1,2],[3,4]],"c":{"n":1.25,"s":[1]},"d":{"x": 1},"e":"x"}') t(a int, b int[], c pair, d text, e json, f date);
SELECT * FROM json_populate_record(NULL::pair, '{"s":"x","other":1}');
SELECT * FROM jsonb_populate_recordset(ROW(1, 'a')::pair, '[{"s":null},{"n":2}]') ORDER BY 1;
SELECT e.value, k FROM jsonb_array_elements('[{"a":1},{"b":2}]') e, jsonb_object_keys(e.value) k ORDER BY k;
SELECT * FROM unnest(ARRAY[ROW(1, 'a')::pair, NULL]) ORDER BY 1;
-- A cast to a pseudo-type leaves a value as it is.
SELECT pg_typeof(1::anyelement) AS a, pg_typeof(ARRAY[1]::anyarray) AS b, cardinality(ARRAY['x']::anycompatiblearray) AS c;
SELECT 1::anyarray;

CREATE TABLE grids (cells int[]);
INSERT INTO grids VALUES ('{{1,2},{3,4}}');
UPDATE grids SET cells[2:2] = '{{7,8}}' RETURNING cells;
INSERT INTO grids (cells[1]) VALUES (DEFAULT);
