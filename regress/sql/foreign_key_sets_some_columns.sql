-- ON DELETE SET may name some of a foreign key's columns. ON UPDATE still sets them all.
CREATE TABLE users (tenant int, id int, PRIMARY KEY (tenant, id));
CREATE TABLE posts (tenant int, n int, author int, editor int DEFAULT 0,
    FOREIGN KEY (tenant, author) REFERENCES users ON UPDATE SET NULL ON DELETE SET NULL (author, author),
    FOREIGN KEY (tenant, editor) REFERENCES users ON DELETE SET DEFAULT (editor)) PARTITION BY RANGE (n);
CREATE TABLE all_posts (editor int, author int, n int, tenant int);
ALTER TABLE posts ATTACH PARTITION all_posts DEFAULT;
SELECT pg_get_constraintdef(oid), confdelsetcols FROM pg_constraint WHERE conrelid = 'posts'::regclass ORDER BY 1;

CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE 'the tenant of % is set', NEW.n; RETURN NULL; END $$;
CREATE TRIGGER moved AFTER UPDATE OF tenant ON posts FOR EACH ROW EXECUTE FUNCTION tell();
INSERT INTO users VALUES (1, 0), (1, 1), (1, 2), (1, 3), (2, 1);
INSERT INTO posts VALUES (1, 1, 1, 2), (1, 2, 2, 1), (1, 3, 3, NULL), (2, 4, 1, 1);
DELETE FROM users WHERE (tenant, id) = (1, 1);
UPDATE users SET id = 4 WHERE id = 3;
SELECT * FROM posts ORDER BY n;
DELETE FROM users WHERE tenant = 2;

CREATE TABLE bad (a int, b int, c int, FOREIGN KEY (a, b) REFERENCES users ON DELETE SET NULL (c));
CREATE TABLE bad (a int, b int, FOREIGN KEY (a, b) REFERENCES users ON DELETE SET NULL (c));
