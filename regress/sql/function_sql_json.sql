-- The SQL/JSON path language, the standard's JSON syntax, and hypothetical-set aggregates.
\set VERBOSITY sqlstate
\pset null NULL
\a
\t
SELECT p::jsonpath FROM unnest(ARRAY['$', 'strict $.a.*[*]', 'lax $.**{1 to last}."b c"', '$[0, 1 to last - 1]', '$.a + 1 * -$.b', '(1 + 2) * 3', '$ ? (@.a == 1 && (@ <> "x" || !(@ < $v)))', '$ ? (exists (@.a)).size()',
  '$ ? ((@ > 1) is unknown)', '$ ? (@ like_regex "a" flag "i")', '$.a starts with "x"', '-1.50', '(1).type()', '$.decimal(5, 2)', '(-$.a).abs()', '1e2 > .5', 'null', '$.**{2}']) WITH ORDINALITY t(p, n) ORDER BY n;
SELECT p, (pg_input_error_info(p, 'jsonpath')).sql_error_code FROM unnest(ARRAY['', '$.', '@', 'last', '$ ? (1)', '$[', 'a', '1 && 2', '$.foo()', '$ ? (@ like_regex "(")']) WITH ORDINALITY t(p, n) ORDER BY n;
SELECT p, jsonb_path_query_array('{"a": [1, 2.5, -3, "4", null], "b": {"c": [{"d": "Xy"}, {"d": true}]}, "e": 7}', p::jsonpath, '{"v": 2}', true)
FROM unnest(ARRAY['$.a[*]', '$.a[last]', '$.a[1 to 9]', 'strict $.a[1 to 9]', '$.e[0]', 'strict $.e[0]', '$.b.c.d', 'strict $.b.c.d', '$.x', '$.*.type()', '$.a.size()', '$.**.d', 'strict $.**.d', '$.b.**{last}', '$.a ? (@ > $v)',
  '$.a ? (@ != null)', '$.a[*] ? ((@ > 0) is unknown)', '$.e * 2 / 3', '$.e % 4 - $.a[0]', '-$.a[0 to 2]', '$.a[0 to 2].abs().ceiling()', '$.a[3].double()', '$.a[1].integer()', '$.a[*].string()', '$.a[0].boolean()', '$.a[1].decimal(3, 0)',
  '$.b.c ? (@.d like_regex "^x" flag "i")', '$.b.c[*] ? (@.d starts with "X").d', '$.a[*] > 2', 'strict $.a[*] > 2', 'exists($.x)', '$.b.keyvalue().key', '$.a[$.a[0]]', '$.e / 0', '$ ? (@.e / 0 > 1)', '$.a[*].abs()']) WITH ORDINALITY t(p, n) ORDER BY n;
SELECT jsonb_path_query('1', 'strict $.a');
SELECT jsonb_path_query('[1, 2]', '$[*] + 1');
SELECT jsonb_path_query('1', '$x');
SELECT jsonb_path_match('1', '$');
SELECT '1'::jsonb @? 'strict $.a', '1'::jsonb @@ '$', jsonb_path_query_first('[]', '$[*]'), jsonb_path_exists('{}', '$.a');
\t
SELECT json_object('a': 1, 'b' VALUE NULL), json_object('a': NULL, 'b': '[1]' FORMAT JSON ABSENT ON NULL RETURNING jsonb), json_object(), json_array(1, NULL, 'x'), json_array(NULL NULL ON NULL RETURNING text), json_array(SELECT n FROM generate_series(1, 3) n ORDER BY n DESC),
       json('{"a": 1}'), json_scalar(1.5), json_serialize('{"a" : 1}'), json_exists('[1]', '$[1]'), json_value('1', '$'), json_query('1', '$');
\t
SELECT json_object('a': 1, 'a': 2 WITH UNIQUE KEYS);
SELECT json_objectagg(k: v ABSENT ON NULL RETURNING jsonb), json_arrayagg(v ORDER BY k DESC), json_arrayagg(v ORDER BY k NULL ON NULL) FROM (VALUES ('a', 1), ('b', NULL), ('c', 3)) t(k, v);
SELECT j IS JSON, j IS JSON SCALAR, j IS JSON OBJECT, j IS NOT JSON ARRAY, j IS JSON WITH UNIQUE KEYS FROM unnest(ARRAY['1', 'x', '[{"a":1,"a":2}]', '{}', NULL]) WITH ORDINALITY t(j, n) ORDER BY n;
SELECT json_value(j, '$.a' RETURNING int), json_value(j, '$.a' RETURNING int DEFAULT -1 ON EMPTY DEFAULT -2 ON ERROR), json_value(j, '$.a'), json_query(j, '$.a[*]' WITH CONDITIONAL WRAPPER), json_query(j, '$.a' WITH WRAPPER),
       json_query(j, '$.a[*]' EMPTY OBJECT ON ERROR), json_query(j, '$.a' RETURNING text OMIT QUOTES), json_exists(j, 'strict $.a ? (@ > $n)' PASSING 0 AS n), json_exists(j, 'strict $.a' UNKNOWN ON ERROR)
FROM unnest(ARRAY['{"a": 1}', '{"a": "x"}', '{"a": [1, 2]}', '{"a": true}', '{"a": null}', '{}']::jsonb[]) WITH ORDINALITY t(j, n) ORDER BY n;
SELECT json_value('{}', '$.a' ERROR ON EMPTY);
SELECT json_value('[1]', '$' ERROR ON ERROR);
CREATE TABLE docs (id int, j jsonb) DISTRIBUTED BY (id);
INSERT INTO docs VALUES (1, NULL), (2, '{"a": [0]}'), (3, '{"b": 1}');
UPDATE docs SET j['a'][2]['k'] = '1', j['z'] = NULL;
SELECT * FROM docs ORDER BY id;
UPDATE docs SET j['b']['c'] = '1' WHERE id = 3;
SELECT g, rank(2, 'b') WITHIN GROUP (ORDER BY x, s DESC), dense_rank(NULL) WITHIN GROUP (ORDER BY x), percent_rank(2) WITHIN GROUP (ORDER BY x DESC), cume_dist(g) WITHIN GROUP (ORDER BY x) FILTER (WHERE s > 'a')
FROM (VALUES (1, 1, 'a'), (1, 2, 'c'), (1, 2, 'b'), (1, NULL, 'b'), (2, 1, 'b'), (2, 1, 'c'), (2, 5, NULL)) t(g, x, s) GROUP BY g ORDER BY g;
