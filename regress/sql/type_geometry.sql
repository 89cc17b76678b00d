-- Points and boxes.
\set VERBOSITY sqlstate
CREATE TABLE shapes (id int, p point, b box);
INSERT INTO shapes VALUES (1, '(0.5,1e3)', '(2,0),(0,2)'), (2, ' -1 , 1 ', '((1,1),(3,3))'), (3, '(NaN,Infinity)', '5,5,6,9');
SELECT p, p[0], p[1], p[2], b, b[0], (b[1])[0], area(b), @@ b, b # '(0,0),(2,2)' AS shared FROM shapes ORDER BY id;
SELECT id, p <-> point(0, 0) AS far, p <-> b AS from_box, b * point(0, 1) AS turned, p / point(1, 2) AS divided FROM shapes WHERE id < 3 ORDER BY 2;
SELECT s.id, t.id, s.b && t.b AS overlap, s.b << t.b AS left_of, s.b = t.b AS as_large, s.b @> t.p AS holds, s.p ~= t.p AS same
FROM shapes s, shapes t ORDER BY 1, 2;
UPDATE shapes SET p[1] = 7, b[0] = point(9, 9) WHERE id = 1 RETURNING *;
SELECT array_agg(b ORDER BY id), array_agg(p ORDER BY id) FROM shapes;
SELECT ('{(1,1),(0,0);(2,2),(3,3)}'::box[])[2], point(1, 2)::box, point_send('(1,2)');
SELECT DISTINCT p FROM shapes;
SELECT '(1,2'::point;
SELECT '(1,2),(3)'::box;
SELECT '(1e999,0)'::point;
SELECT point(1, 1) / point(0, 0);
DROP TABLE shapes;
