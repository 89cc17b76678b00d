-- UPDATE and DELETE find the row that a cursor is on.
CREATE TABLE accounts (id int PRIMARY KEY, balance int);
CREATE TABLE owners (id int, name text);
CREATE VIEW rich AS SELECT * FROM accounts WHERE balance > 20;
INSERT INTO accounts SELECT i, i * 10 FROM generate_series(1, 5) i;
INSERT INTO owners VALUES (1, 'ann'), (2, 'bob');
BEGIN;
DECLARE c CURSOR FOR SELECT balance FROM accounts ORDER BY id FOR UPDATE;
SAVEPOINT s;
DELETE FROM accounts WHERE CURRENT OF c;
ROLLBACK TO s;
FETCH 2 FROM c;
UPDATE accounts SET balance = balance + 1 WHERE CURRENT OF c RETURNING *;
UPDATE accounts SET id = 20, balance = balance + 1 WHERE CURRENT OF c RETURNING *;
MOVE c;
DELETE FROM accounts WHERE CURRENT OF c RETURNING *;
DELETE FROM accounts WHERE CURRENT OF c RETURNING *;
SAVEPOINT s;
DELETE FROM owners WHERE CURRENT OF c;
ROLLBACK TO s;
DELETE FROM accounts WHERE CURRENT OF nothing;
ROLLBACK TO s;
FETCH ALL c;
DELETE FROM accounts WHERE CURRENT OF c;
ROLLBACK TO s;
COMMIT;
TABLE accounts ORDER BY id;

-- Through a view, a join that locks, and backwards.
BEGIN;
DECLARE v SCROLL CURSOR FOR SELECT id FROM rich WHERE id = 4;
FETCH ALL v;
FETCH BACKWARD 1 v;
UPDATE accounts SET balance = 0 WHERE CURRENT OF v RETURNING *;
DECLARE j CURSOR FOR SELECT name FROM accounts JOIN owners USING (id) LIMIT 1 FOR UPDATE;
FETCH j;
UPDATE owners SET name = upper(name) WHERE CURRENT OF j RETURNING *;
UPDATE accounts a SET balance = length(o.name) FROM (VALUES ('four')) o (name) WHERE CURRENT OF j RETURNING *;
DECLARE g CURSOR FOR SELECT count(*) FROM accounts;
FETCH g;
SAVEPOINT s;
DELETE FROM accounts WHERE CURRENT OF g;
ROLLBACK TO s;
DECLARE twice CURSOR FOR SELECT 1 FROM accounts a JOIN accounts b USING (balance) LIMIT 1 FOR UPDATE;
FETCH twice;
DELETE FROM accounts WHERE CURRENT OF twice;
ROLLBACK;
DECLARE held CURSOR WITH HOLD FOR SELECT id FROM accounts WHERE id = 1;
FETCH held;
DELETE FROM accounts WHERE CURRENT OF held;
CLOSE held;

DO $$
DECLARE
	bound CURSOR (least int) FOR SELECT * FROM accounts WHERE id >= least;
	opened refcursor;
	seen int;
BEGIN
	FOR account IN bound(4) LOOP
		UPDATE accounts SET balance = -account.id WHERE CURRENT OF bound;
	END LOOP;
	OPEN opened FOR EXECUTE 'SELECT id FROM accounts WHERE id = 1';
	FETCH opened INTO seen;
	EXECUTE format('UPDATE accounts SET balance = 7 WHERE CURRENT OF %I', opened);
	DELETE FROM accounts WHERE CURRENT OF opened RETURNING balance INTO seen;
	RAISE NOTICE '%', seen;
END $$;
TABLE accounts ORDER BY id;
SELECT id FROM accounts WHERE ctid IN ((SELECT ctid FROM accounts WHERE id = 4), NULL, (SELECT ctid FROM accounts WHERE id = 4));
