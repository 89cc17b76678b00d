\set VERBOSITY sqlstate
-- A domain is checked wherever it lies within a value, however the value is made.
CREATE DOMAIN percent AS int CHECK (VALUE BETWEEN 0 AND 100);
CREATE DOMAIN code AS varchar(2) NOT NULL;
CREATE TYPE score AS (who code, share percent);
CREATE TABLE results (id int, shares percent[], best score, codes code[]);

INSERT INTO results VALUES (1, ARRAY[10, 90], '(ab,90)', '{ab,c}'), (2, NULL, NULL, NULL);
INSERT INTO results (shares) VALUES (ARRAY[10, 900]);
INSERT INTO results (shares) VALUES ('{-1}');
INSERT INTO results (best) VALUES ('(ab,101)');
INSERT INTO results (best) VALUES ('(,1)');
INSERT INTO results (codes) VALUES (ARRAY['abc']);
INSERT INTO results (codes) VALUES (ARRAY[NULL]);
UPDATE results SET shares = ARRAY[id * 200];
UPDATE results SET shares[2] = 101;
COPY results (id, shares) FROM STDIN;
3	{1,200}
\.
SELECT * FROM results;
SELECT '{"(ab,5)","(cd,500)"}'::score[];
SELECT ARRAY['abc']::text[]::code[];

SELECT * FROM jsonb_populate_record(NULL::score, '{"who": "ab", "share": 7}');
SELECT * FROM jsonb_populate_record(NULL::score, '{"share": 7}');
SELECT * FROM json_to_recordset('[{"p": 700}]') AS t(p percent);
SELECT pg_input_is_valid('7', 'percent'), pg_input_is_valid('{7,700}', 'percent[]'), sql_error_code FROM pg_input_error_info('700', 'percent');
SELECT json_value('700', '$' RETURNING percent DEFAULT 100 ON ERROR);
SELECT json_value('{}', '$.a' RETURNING code DEFAULT 'xx' ON EMPTY);

-- A table's row type is a column's type like any other.
CREATE TABLE points (x int, y percent);
CREATE TABLE shapes (id int, center points, corners points[]);
INSERT INTO shapes VALUES (1, (1, 2), ARRAY[(3, 4)::points]);
INSERT INTO shapes VALUES (2, '(1,200)');
ALTER TABLE points RENAME x TO across;
SELECT (center).across, corners[1].y, to_json(center) FROM shapes;
ALTER TABLE points ALTER across TYPE text;
ALTER TABLE shapes ADD inner_shape shapes;
DROP TABLE points;
SET client_min_messages = warning;
DROP TABLE points CASCADE;
SELECT * FROM shapes;
