\set VERBOSITY sqlstate
-- Dates and times in paths.
SET TimeZone = 'Asia/Kolkata';
CREATE TABLE moments (doc jsonb);
INSERT INTO moments VALUES ('"2024-02-29"'), ('"23:10:05.678"'), ('"23:10:05-04"'), ('"2024-02-29 23:10:05.678"'), ('"2024-02-29T23:10:05-04:30"'), ('"soon"'), ('5');
SELECT doc, jsonb_path_query_first(doc, '$.datetime()', silent => true) AS value, jsonb_path_query_first(doc, '$.datetime().type()', silent => true) AS type FROM moments;
SELECT doc, method, jsonb_path_query_tz(doc, ('$.' || method)::jsonpath, silent => true)
FROM moments, unnest('{date(),time(1),time_tz(),timestamp(0),timestamp_tz()}'::text[]) method;
SELECT doc FROM moments WHERE jsonb_path_exists_tz(doc, '$ ? (@.datetime() > "29/02/2024 12".datetime("DD/MM/YYYY HH24"))');
SELECT doc FROM moments WHERE json_exists(doc, '$ ? (@.datetime() >= $since)' PASSING date '2024-03-01' AS since);
SELECT json_value('"2024-02-29T23:10:05Z"', '$.datetime()'), json_query('"2024-02-29T23:10:05Z"', '$.datetime()');
SELECT jsonb_path_query('"2024-02-29"', '$.timestamp_tz()');
SELECT jsonb_path_query('"soon"', '$.date()');
SELECT jsonb_path_query('"2024-02-29 1"', '$.datetime("YYYY-MM-DD")');
SELECT jsonb_path_query('"2024/02"', '$.datetime("YYYY-MM")');
SELECT jsonb_path_query('"2024"', '$.datetime("YYYY-MM")');

-- Syntax, and what is not evaluated.
SELECT '$."\x41\u{1F600}".b\u0063 /* note */ .**{3 to 3} ? (@ like_regex "a" flag "mim")'::jsonpath;
SELECT '$[01]'::jsonpath;
SELECT jsonb_path_exists('[-1, "a"]', '$[*].abs()'), jsonb_path_match('1', '$ == 1 || $absent == 1');

-- SQL/JSON's clauses.
SELECT json_value('"abc"', '$' RETURNING varchar(2)), json_query('[1, 2]', '$' RETURNING varchar(2)), json_query('"7"', '$' RETURNING int);
SELECT json_value('"abc"', '$' RETURNING varchar(2) ERROR ON ERROR);
SELECT json_query('"7"', '$' RETURNING int OMIT QUOTES), json_query('null', '$' RETURNING text), json_query('1', '$.a' RETURNING int[] EMPTY ARRAY ON EMPTY);
SELECT json_value('1', '$' EMPTY OBJECT ON EMPTY);
SELECT json_value(doc, '$' DEFAULT doc ON ERROR) FROM moments;
SELECT json_query('1', '$' WITH WRAPPER OMIT QUOTES);
SELECT json_serialize('1' RETURNING int);
SELECT json_array('\x5b5d'::bytea FORMAT JSON), json_arrayagg(NULL::int);
SELECT * FROM json_table('[1]', '$[*]' AS n COLUMNS (n int PATH '$'));
SELECT * FROM json_to_record('{"a": [[1], [2, 3]]}') AS t(a int[]);
SELECT json_to_record('{}');
