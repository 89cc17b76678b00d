CREATE TABLE orders (id int, doc jsonb);
INSERT INTO orders VALUES
  (1, '{"who": "ann", "lines": [{"sku": "a", "n": 2, "tags": ["x", "y"], "parts": [1]}, {"sku": "b", "n": "many"}]}'),
  (2, '{"who": "bob", "lines": []}'), (3, NULL);
SELECT id, t.* FROM orders, JSON_TABLE(doc, '$.lines[*]' COLUMNS (
  line FOR ORDINALITY, sku char(2), n int DEFAULT -1 ON ERROR, tags text[], raw jsonb PATH '$.tags', tagged bool EXISTS PATH '$.tags',
  wrapped text PATH '$.tags[*]' WITH WRAPPER, missing text DEFAULT 'none' ON EMPTY)) t
ORDER BY id, line;

-- A nested path is an outer join, and its siblings are a union.
SELECT id, t.* FROM orders LEFT JOIN JSON_TABLE(doc, '$' COLUMNS (
  NESTED '$.lines[*]' COLUMNS (sku text,
    NESTED '$.tags[*]' COLUMNS (position FOR ORDINALITY, tag text PATH '$'),
    NESTED '$.parts[*]' COLUMNS (part int PATH '$')),
  who text)) t ON true
ORDER BY id, sku, position;

CREATE VIEW above AS SELECT * FROM JSON_TABLE('[1, 2, 3]', '$[*] ? (@ > $least)' PASSING 1 AS least COLUMNS (n int PATH '$')) t (number);
SELECT * FROM above ORDER BY 1;
SELECT * FROM JSON_TABLE('[{"a": 1}, 2]', 'strict $[*].a' COLUMNS (n int PATH '$'));
\set VERBOSITY sqlstate
SELECT * FROM JSON_TABLE('[{"a": 1}, 2]', 'strict $[*].a' COLUMNS (n int PATH '$') ERROR ON ERROR);
SELECT * FROM JSON_TABLE('["x"]', '$[*]' COLUMNS (n int PATH '$' ERROR ON ERROR));
SELECT * FROM JSON_TABLE('[]', '$' COLUMNS (n int, n text));
