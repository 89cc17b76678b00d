CREATE TABLE staff (id int PRIMARY KEY, name text NOT NULL, dept text DEFAULT 'a', pay int DEFAULT 10, twice int GENERATED ALWAYS AS (pay * 2) STORED);
INSERT INTO staff VALUES (1, 'ann', 'a', 10), (2, 'bob', 'a', 20), (3, 'cy', 'b', 30);
CREATE VIEW a_staff (who, num, wage, loud) AS SELECT name, id, pay, upper(name) FROM staff s WHERE s.dept = 'a' ORDER BY pay;

-- A change sees only the view's rows and columns.
UPDATE a_staff SET wage = wage + 1 RETURNING *;
UPDATE a_staff v SET who = loud WHERE loud = 'BOB' OR num = 3 RETURNING v.who, v;
INSERT INTO a_staff VALUES ('di', 4) RETURNING *;
INSERT INTO a_staff (num, who, wage) VALUES (5, 'ed', DEFAULT), (6, 'flo', 7);
DELETE FROM a_staff USING (VALUES (3), (6)) gone (id) WHERE num = gone.id RETURNING loud, gone.id;
UPDATE public.a_staff SET wage = public.a_staff.wage WHERE public.a_staff.num = 4 RETURNING pg_typeof(a_staff);
UPDATE a_staff SET dept = 'b';
UPDATE a_staff SET loud = 'x';
INSERT INTO a_staff VALUES ('gil', 7, 1, 'GIL');
INSERT INTO a_staff (num) VALUES (8);
INSERT INTO a_staff VALUES ('zed', 1, 5) ON CONFLICT (num) DO UPDATE SET who = a_staff.loud || excluded.loud, wage = excluded.wage RETURNING *;
MERGE INTO a_staff USING (VALUES (2), (9)) s (id) ON num = s.id
WHEN MATCHED THEN UPDATE SET wage = 0
WHEN NOT MATCHED THEN INSERT (num, who) VALUES (s.id, 'ida')
WHEN NOT MATCHED BY SOURCE AND num > 2 THEN DELETE
RETURNING merge_action(), num, loud;
SELECT * FROM staff ORDER BY id;

-- Views stack, and follow a renamed column.
CREATE VIEW paid AS SELECT num, who, wage, length(loud) AS letters FROM a_staff WHERE wage > 0 AND num IN (SELECT id FROM staff);
ALTER TABLE staff RENAME pay TO salary;
ALTER VIEW a_staff RENAME wage TO earns;
WITH raised AS (UPDATE paid SET wage = wage * letters RETURNING *) SELECT * FROM raised ORDER BY num;
SELECT table_name, column_name, is_updatable FROM information_schema.columns WHERE table_name = 'paid' ORDER BY ordinal_position;

-- WITH CHECK OPTION refuses a row that the view would not show, NULL included.
CREATE VIEW rich AS SELECT * FROM staff WHERE salary > 25;
CREATE VIEW rich_b AS SELECT * FROM rich WHERE dept = 'b' WITH LOCAL CHECK OPTION;
CREATE VIEW rich_c AS SELECT * FROM rich WHERE dept = 'c' WITH CHECK OPTION;
INSERT INTO rich_b VALUES (20, 'local', 'b', 1);
INSERT INTO rich_b VALUES (21, 'wrong', NULL, 99);
INSERT INTO rich_c VALUES (22, 'cascaded', 'c', 1);
INSERT INTO rich_c VALUES (23, 'right', 'c', 99);
UPDATE rich_c SET dept = 'd';
ALTER VIEW rich_c RESET (check_option);
UPDATE rich_c SET dept = 'd' RETURNING id, dept;

CREATE VIEW total AS SELECT sum(salary) AS salary FROM staff;
CREATE VIEW top AS SELECT * FROM staff LIMIT 1;
\set VERBOSITY sqlstate
UPDATE total SET salary = 0;
DELETE FROM top;
CREATE VIEW checked AS SELECT DISTINCT dept FROM staff WITH CHECK OPTION;
\set VERBOSITY default
SELECT table_name, check_option, is_updatable, is_insertable_into FROM information_schema.views WHERE table_schema = 'public' ORDER BY 1;
SELECT view_name, table_name FROM information_schema.view_table_usage WHERE view_schema = 'public' ORDER BY 1, 2;

-- The caller needs privileges on the view, and its owner on the table.
CREATE ROLE regress_view_clerk;
GRANT SELECT (num), UPDATE (who) ON a_staff TO regress_view_clerk;
SET ROLE regress_view_clerk;
UPDATE a_staff SET who = 'clerk' WHERE num = 1;
UPDATE a_staff SET earns = 1;
UPDATE a_staff SET who = loud;
DELETE FROM a_staff;
RESET ROLE;
ALTER VIEW a_staff SET (security_invoker = true);
SET ROLE regress_view_clerk;
UPDATE a_staff SET who = 'again';
RESET ROLE;
DROP OWNED BY regress_view_clerk;
DROP ROLE regress_view_clerk;
SELECT id, name FROM staff ORDER BY id;
