-- Text search.
\set VERBOSITY sqlstate
SET client_min_messages = warning;
SET default_text_search_config = english;
SELECT $$b:2,1a 'a c' b:2B$$::tsvector, $$!(a:*b | 'c d') <2> (e <-> f) & g$$::tsquery, tsvectorsend('a:1A'), tsquerysend('a <-> !b:*');
SELECT q FROM unnest('{b,a,c,a&b,a|b,a<->b,a<2>b,!a,aa,""}'::tsquery[]) q ORDER BY q;
SELECT v FROM unnest('{b,a,a:1,a:2,a:2A,"a:1,2",a b,abc,""}'::tsvector[]) v ORDER BY v;
SELECT 'a &'::tsquery;
SELECT 'a:0'::tsvector;
SELECT to_tsvector('klingon', 'a');

-- The parser.
CREATE TABLE lines (id int, line text);
INSERT INTO lines VALUES
  (1, 'Send mail to a.b-c@mail.example.org, or see http://www.example.org:8080/a/b?c=d&e#f and example.com/ now.'),
  (2, 'up-to-date naïve-café x86-64 r2-d2 3-d well- foo_bar _x 1st 2e 1e5 -1.5e-3 +7 3.14 1.2.3 -1.2.3 10. 5-4'),
  (3, '/usr/local/bin ~/notes.txt ./run ../up a/b readme.txt file.c v1.2 /a/../b 1/2 and/or ~user e.g. i.e., ...'),
  (4, '<p class="a b">bold &amp; &#65; &x</p><br/><!-- no --> a < b > c <script>var x;</script> <?xml v="1"?> done'),
  (5, 'Ünïcode слова 漢字 it''s "quoted" (a)[b] user@host 192.168.0.1 a.b.c.de1 ab.cd_e abc1.com ftp://x');
SELECT id, string_agg(format('%s[%s]', alias, token), ' ' ORDER BY n)
FROM lines, ts_parse('default', line) WITH ORDINALITY p(tokid, token, n) JOIN ts_token_type('default') USING (tokid)
WHERE token <> ' ' GROUP BY id ORDER BY id;
SELECT to_tsvector(line) FROM lines ORDER BY id;
DROP TABLE lines;
SELECT to_tsvector('french', 'Les chevaux mangeaient des pommes'), to_tsvector('german', 'Die Häuser der Städte'),
  to_tsvector('russian', 'Красивые cities и дома'), to_tsvector('spanish', 'Los niños corriendo');
SELECT to_tsvector('{"a": "fat cats", "b": ["the", "rats ate"], "c": 1}'::jsonb), json_to_tsvector('{"key": true, "n": 1.5}', '"all"');
SELECT * FROM ts_debug('english', 'a Cats 1');

-- Queries.
SELECT to_tsquery(q) FROM unnest(ARRAY['cats <-> the <-> rats', 'the <-> (a & cats) <-> rats', '!the & (rats:*A | a)', $$'fat the cats':B$$,
  'up-to-date', 'cats <-> (the <2> a) <-> (the <-> rats)', 'the']) q;
SELECT websearch_to_tsquery(q) FROM unnest(ARRAY['fat -"sad cat" or rat', 'or or or', 'cat or', '(a & dog) | --fish:*', '"unclosed quote', 'x-ray orange',
  'cat OR -dog bird', '', ':-)', 'a:b "" c']) q;

-- Ranks and headlines.
CREATE TABLE films (id int, title varchar, plot text, config regconfig DEFAULT 'simple', words tsvector, plain tsvector,
  weighted tsvector GENERATED ALWAYS AS (setweight(to_tsvector('english', title), 'A') || to_tsvector('english', coalesce(plot, ''))) STORED);
CREATE INDEX ON films USING gist (words);
CREATE TRIGGER words BEFORE INSERT OR UPDATE ON films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', title, plot);
CREATE TRIGGER plain BEFORE INSERT ON films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger_column(plain, config, title);
SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = 'films'::regclass ORDER BY tgname;
INSERT INTO films (id, title, plot) VALUES (2, 'The Painted Cats', NULL), (1, 'Ships of the Sea',
  'Day after day, day after day, we stuck, nor breath nor motion; as idle as a <i>painted</i> ship upon a painted ocean. Water, water, every-where,
   and all the boards did shrink; water, water, every where, nor any drop to drink. The very deep did rot in 1798: O Christ! That ever this should be!');
UPDATE films SET words = 'stale' WHERE id = 2 RETURNING words, plain;
UPDATE films SET plot = plot WHERE id = 2 RETURNING words;
CREATE TABLE searches AS SELECT to_tsquery(q) AS q FROM unnest(ARRAY['ship', 'paint & ocean', 'paint <-> ship', 'water & drink & day', 'deep | motion',
  'ship & !cat', 'dr:* & board', '(idle | rot) & water', 'nothing']) q;
SELECT q, weighted @@ q AS hit, ts_rank(weighted, q), ts_rank(strip(weighted), q, 1 | 16), ts_rank_cd(weighted, q), ts_rank_cd('{0.5,-1,1,1}', weighted, q, 4 | 1 | 32)
FROM films, searches WHERE id = 1 ORDER BY q::text;
SELECT ts_headline(plot, q, options) FROM films, searches,
  unnest(ARRAY['', 'MinWords=2, MaxWords=6', 'MaxFragments=2, MaxWords=5, MinWords=1, StartSel=[, StopSel="]", FragmentDelimiter='' | ''']) options
WHERE id = 1 ORDER BY q::text, options;
SELECT ts_headline('a <b>cat</b>', 'cat'::tsquery, 'HighlightAll=true'), ts_headline('{"a": ["fat cats", 1]}'::json, 'cat'::tsquery);
SELECT ts_headline('a', 'a'::tsquery, 'MinWords=50');
SELECT id FROM films WHERE title @@ 'cat' OR words @@ plainto_tsquery('idle boards') ORDER BY id;
DROP TABLE films, searches;
