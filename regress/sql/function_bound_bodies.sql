-- RETURN and BEGIN ATOMIC bind every kind of name at creation.
\set VERBOSITY sqlstate
CREATE TABLE stock (sku int CONSTRAINT stock_key PRIMARY KEY, qty int, note text) DISTRIBUTED BY (sku);
CREATE FUNCTION restock(item int, n int) RETURNS int LANGUAGE sql
BEGIN ATOMIC
  INSERT INTO stock (sku, qty) VALUES (item, n) ON CONFLICT (sku) DO UPDATE SET qty = stock.qty + excluded.qty;
  INSERT INTO stock VALUES (item, 0) ON CONFLICT ON CONSTRAINT stock_key DO NOTHING;
  WITH noted AS (UPDATE stock SET note = 'last ' || restock.n WHERE sku = item RETURNING qty) SELECT qty FROM noted;
END;
CREATE FUNCTION drain(item int) RETURNS int LANGUAGE sql
BEGIN ATOMIC
  MERGE INTO stock USING (SELECT item AS sku) wanted JOIN (SELECT item AS sku) again USING (sku) ON stock.sku = wanted.sku
    WHEN MATCHED THEN UPDATE SET qty = 0 WHEN NOT MATCHED THEN INSERT (sku, qty) VALUES (item, -1);
  DELETE FROM stock WHERE qty < 0;
  SELECT count(*)::int FROM stock;
END;
SELECT restock(1, 5);
-- The columns trade names, and a new one takes a parameter's.
ALTER TABLE stock RENAME qty TO was_qty;
ALTER TABLE stock RENAME note TO qty;
ALTER TABLE stock RENAME sku TO id;
ALTER TABLE stock ADD COLUMN item int DEFAULT 99;
ALTER TABLE stock RENAME CONSTRAINT stock_key TO goods_key;
ALTER TABLE stock RENAME TO goods;
ALTER FUNCTION restock RENAME TO refill;
SELECT refill(1, 2);
SELECT refill(2, 1);
SELECT drain(2);
SELECT drain(3);
SELECT * FROM goods ORDER BY id;
-- What is printed makes the same function.
SELECT pg_get_functiondef('refill'::regproc) AS refill, pg_get_functiondef('drain'::regproc) AS drain \gset
DROP FUNCTION refill, drain;
:refill;
:drain;
SELECT refill(1, 3);
SELECT drain(4);
SELECT * FROM goods ORDER BY id;
SELECT proname, prosrc, prosqlbody IS NOT NULL AS bound FROM pg_proc WHERE proname = 'refill';
SELECT refobjsubid FROM pg_depend WHERE objid = 'drain'::regproc AND refobjid = 'goods'::regclass AND refobjsubid > 0 GROUP BY 1 ORDER BY 1;
-- Dependencies.
ALTER TABLE goods DROP COLUMN qty; -- error 2BP01
ALTER TABLE goods ALTER was_qty TYPE bigint; -- error 0A000
ALTER TABLE goods DROP CONSTRAINT goods_key; -- error 2BP01
SELECT refill(2, 1);
SET client_min_messages = warning;
DROP TABLE goods CASCADE;
SELECT count(*) FROM pg_proc WHERE proname IN ('refill', 'drain');
-- The search path, types, labels, sequences and stars.
CREATE SCHEMA one;
CREATE SCHEMA two;
CREATE TABLE one.t AS SELECT 1 AS a DISTRIBUTED BY (a);
CREATE TABLE two.t AS SELECT 2 AS a DISTRIBUTED BY (a);
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE SEQUENCE tickets;
SET search_path = one, public;
CREATE FUNCTION public.everything() RETURNS TABLE (a int) LANGUAGE sql BEGIN ATOMIC SELECT * FROM t; END;
CREATE FUNCTION public.late() RETURNS int LANGUAGE sql AS 'SELECT a FROM t';
CREATE FUNCTION public.feeling() RETURNS text LANGUAGE sql RETURN 'glad'::mood::text || nextval('tickets');
SET search_path = two, public;
ALTER TABLE one.t ADD COLUMN b int;
ALTER TYPE mood RENAME VALUE 'glad' TO 'happy';
ALTER TYPE mood RENAME TO temper;
ALTER SEQUENCE tickets RENAME TO numbers;
SELECT everything(), late(), feeling();
RESET search_path;
DROP TYPE temper; -- error 2BP01
DROP SEQUENCE numbers; -- error 2BP01
-- A replacement holds only what it names.
CREATE OR REPLACE FUNCTION feeling() RETURNS text LANGUAGE sql RETURN 'none';
DROP SEQUENCE numbers;
CREATE FUNCTION twice(a int, b int) RETURNS int LANGUAGE sql RETURN (a + b) * 2;
SELECT pg_get_function_sqlbody('twice'::regproc), pg_get_function_sqlbody('late'::regproc);
CREATE OR REPLACE FUNCTION twice(a int, b int) RETURNS int LANGUAGE sql RETURN CASE WHEN a = 0 THEN b ELSE twice(a - 1, b * 2) END;
ALTER FUNCTION twice RENAME TO doubled;
SELECT doubled(3, 1);
DROP FUNCTION doubled;
-- Through a view.
CREATE VIEW firsts AS SELECT a AS x FROM one.t;
CREATE FUNCTION add_first(n int) RETURNS int LANGUAGE sql BEGIN ATOMIC INSERT INTO firsts (x) VALUES (n) RETURNING *; END;
ALTER VIEW firsts RENAME x TO y;
ALTER VIEW firsts RENAME TO earliest;
SELECT pg_get_functiondef('add_first'::regproc) AS add_first \gset
SELECT add_first(7);
:add_first;
SELECT add_first(8);
-- A body is bound whatever check_function_bodies says, but needs its arbiter only to run.
SET check_function_bodies = off;
CREATE FUNCTION broken() RETURNS int LANGUAGE sql RETURN (SELECT a FROM missing); -- error 42P01
CREATE FUNCTION same(a anyelement) RETURNS anyelement LANGUAGE sql RETURN a; -- error 42P13
CREATE FUNCTION once(n int) RETURNS void LANGUAGE sql BEGIN ATOMIC INSERT INTO two.t VALUES (n) ON CONFLICT (a) DO NOTHING; END;
SELECT once(2); -- error 42P10
CREATE UNIQUE INDEX ON two.t (a);
SELECT once(2);
