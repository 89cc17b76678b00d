-- requires: 3 segments
-- EXPLAIN prints Greenplum's form, and PostgreSQL's keys in its structured formats.
CREATE TABLE facts (id int, dim int, amount int) DISTRIBUTED BY (id);
CREATE TABLE dims (id int, name text) DISTRIBUTED BY (id);
INSERT INTO facts SELECT n, n, n FROM generate_series(1, 20000) n;
INSERT INTO dims SELECT n, 'd' || n FROM generate_series(1, 5) n;
\t
\a
EXPLAIN (COSTS OFF) SELECT * FROM facts WHERE id = 7;
EXPLAIN (COSTS OFF, VERBOSE) SELECT name, amount + 1 FROM facts f LEFT JOIN dims d ON d.id = f.dim ORDER BY 2 DESC LIMIT 3;
EXPLAIN (COSTS OFF) SELECT id FROM dims d WHERE id NOT IN (SELECT dim FROM facts) OR id > (SELECT avg(amount) FROM facts);
EXPLAIN (COSTS OFF, FORMAT JSON) SELECT count(*) FROM facts f JOIN dims d ON d.id > f.dim AND d.name <> '"<x>"';
EXPLAIN (COSTS OFF, FORMAT YAML) SELECT id FROM dims ORDER BY name;
EXPLAIN (COSTS OFF, FORMAT XML) SELECT id FROM dims WHERE id < 3 ORDER BY name;
