-- Strings, bytes and patterns.
\set VERBOSITY sqlstate
\pset null NULL
\a
\t
SELECT substr('héllo', 0, 3), substr('héllo', -5, 3), substr('héllo', 2), substr('héllo', 9), substring('héllo' FOR 2), left('héllo', -1), right('héllo', -2), right('héllo', 9), left('a', -5), substr('abc', 2, 2147483647);
SELECT substr('a', 1, -1);
SELECT upper('straße ǆ é'), lower('ÀΣ'), initcap('élan o''neil 2nd-x'), reverse('añb'), length('añb'::char(5)), octet_length('añb'::char(5)), 'a'::char(3) || '|', 'a'::char(3) = 'a ', 'a'::char(3) LIKE 'a', concat('a'::char(3), '|');
SELECT 'abc  '::varchar(4) || '|', 'abcdef'::char(2), repeat('x', 70)::name = repeat('x', 63), 'é'::"char", ''::"char", 1 || 'a' || true || 2.50 || NULL::int IS NULL;
CREATE TABLE short (v varchar(3), c char(3)) DISTRIBUTED BY (c);
INSERT INTO short VALUES ('abc   ', 'é'), ('é', 'abc  ');
INSERT INTO short VALUES ('abcd', '');
SELECT v || '|', concat(c, '|'), max(c) OVER () FROM short ORDER BY c;
SELECT lpad('héllo', 3), lpad('a', 4, 'éx'), rpad('a', 3) || '|', lpad('a', -1), lpad('a', 3, ''), btrim('  a  '), trim(LEADING 'é' FROM 'ééa'), translate('abcé', 'éab', 'E'), replace('aaa', '', 'x'), repeat('a', -1);
SELECT split_part('a,b', ',', 3), split_part('a,b', '', 1), split_part('a::b::c', '::', -3), strpos('héllo', 'l'), strpos('a', ''), overlay('héllo' PLACING 'X' FROM 2), overlay('abc' PLACING 'X' FROM 9 FOR 0), ascii(''), ascii('€'), chr(8364);
SELECT split_part('a', ',', 0);
SELECT chr(0);
SELECT repeat('x', 2000000000);
SELECT concat_ws(NULL, 1), concat_ws('-', NULL, 1, NULL, ARRAY[1, 2]), concat(NULL), quote_ident('user'), quote_ident('a1_'), quote_ident('A"'), quote_literal(1.5), quote_nullable(true), parse_ident('a."B.c".d()', false), to_hex(255::int8);
SELECT '\x 01 aB'::bytea, 'a\\b\001'::bytea, encode('\x00ff5c41', 'escape'), encode(repeat('a', 60)::bytea, 'base64'), decode(E'YQ\n==', 'base64'), '\x0102'::bytea || '\x03', position('\x02'::bytea IN '\x0102'), btrim('\x000100'::bytea, '\x00'), '\x01ff'::bytea LIKE '_\377';
SET bytea_output = escape;
SELECT '\x00415c7f'::bytea;
RESET bytea_output;
SELECT '\x0'::bytea;
SELECT '\9'::bytea;
SELECT convert_from('\xff', 'UTF8');
SELECT '{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}'::uuid, 'a0ee-bc999c0b4ef8bb6d6bb9bd380a11'::uuid, uuid_extract_timestamp('C232AB00-9414-11EC-B3C8-9F6BDECED846'), pg_input_is_valid('a0eebc99', 'uuid');
SELECT p, string_agg(s, ',' ORDER BY s) FILTER (WHERE s LIKE p), string_agg(s, ',' ORDER BY s) FILTER (WHERE s ILIKE p)
FROM unnest(ARRAY['', 'a', 'É', 'ab', 'aab', 'abab', 'a%', 'aéb']) s, unnest(ARRAY['', '%', '_', 'é', 'a%b', '%ab', '%a_b%', 'a\%', '_%_', '%_b', 'a%a%b', '%%a']) p GROUP BY p ORDER BY p;
SELECT 'ab' LIKE 'a\';
SELECT 'a' LIKE 'a\', 'a\' LIKE 'a\' ESCAPE '', 'a_' LIKE 'aé_' ESCAPE 'é';
SELECT 'a' LIKE 'a' ESCAPE 'xy';
SELECT 'abc' SIMILAR TO 'a', 'abc' SIMILAR TO '(a|b)_c+', 'a.c' SIMILAR TO 'a.c', 'a%' SIMILAR TO 'a[%]', substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#'), substring('foobar' SIMILAR '#"o_b#"%' ESCAPE '#'), substring('aaab' SIMILAR 'a*#"a*#"b' ESCAPE '#');
SELECT s, p, regexp_match(s, p) FROM (VALUES (1, 'abcd', 'a|ab|abc'), (2, 'XY1234Z', 'Y*([0-9]{1,3})'), (3, 'XY1234Z', 'Y*?([0-9]{1,3})'), (4, 'abc01234xyz', '(.*)(\d+)(.*)'), (5, 'abc01234xyz', '(.*?)(\d+)(.*)'),
  (6, 'ab', '(x)?(a)'), (7, E'a\nb', 'a.b'), (8, E'a\nb', '(?n)^b$'), (9, 'foo bar', '\mbar\M'), (10, 'abab', '(ab)\1'), (11, 'price: 10', '(?<=: )\d+'), (12, 'a]-', '[]a-]+'), (13, 'é_1 x', '\w+'), (14, 'AB', '(?i)[a-b]+'),
  (15, 'a.b', '***=.'), (16, 'ab', '(?x) a b # c'), (17, 'a{b', 'a{b'), (18, 'x1', '[[:alpha:]][^\D]'), (19, '<a><b>', '<(.+?)>'), (20, 'k=v=w', '^(.*?)=(.*)$'), (21, 'aXb', 'a(?!b).'), (22, 'abc', ''), (23, 'a b', 'a\y \x62')) t(n, s, p) ORDER BY n;
SELECT regexp_replace('abc', 'b*', 'X', 'g'), regexp_replace('aaa', '^a', 'X', 'g'), regexp_replace('aBa', 'b', '[\&\\\1]', 'i'), regexp_replace('a a a', 'a', 'X', 1, 2), regexp_replace('é a a', 'a', 'X', 4, 0), regexp_replace('a b', '\y', '|', 'g');
SELECT regexp_split_to_array('abc', ''), regexp_split_to_array(',a,,b,', ','), regexp_split_to_array('the  fox', '\s*'), regexp_count('aaa', 'a*'), regexp_count('abc', '', 9), regexp_instr('éa', 'a', 1, 1, 1), regexp_substr('ab', '(a)(x)?', 1, 1, '', 2);
SELECT 'a' ~ '(';
SELECT 'a' ~ '*';
SELECT 'a' ~ '[b-a]';
SELECT 'a' ~ '\q';
SELECT regexp_match('a', 'a', 'g');
SELECT regexp_like('a', 'a', 'z');

SELECT 'B' ~ '\102', 'a-' ~ '^[[=a=]][[.-.]]$', regexp_match('ab12cd', '(?:(.*?)(\d+)(.*)){1,1}'), regexp_match('ab', '(?=(a))(ab)');
SELECT 'aa' ~ '(a)(?=\1)';

-- The whole match is the longest or the shortest, and then so is each part from left to right.
SELECT text, pattern, regexp_match(text, pattern) FROM (VALUES
  ('abcd', '(a|ab)(c|bcd)(d*)'), ('bb', 'a*?b*'), ('xyyy', '^(y?x)(y{1,2})+?'), ('one two three', '(\w+ ?)*'), ('abab', '(a|b){0,4}'),
  ('abc', '(a|b|(c))+'), ('ab', '(a|x){0}b'), ('aab', '(a){1}?(.*)'), ('', '(a*|b)*'), ('k=v=w;', '(.*)=(.*?);'), ('éàü', '(é|éà)(.*)')) t(text, pattern);
SELECT 'café' ~ '\ycaf\y', 'café' ~ '\ycafé\y', regexp_replace('à la é', '\y', '|', 'g');
SELECT regexp_match(repeat('ab ', 3000) || 'z', '^(\w+ ?)*$');
-- A group is as long as it can be, even if a quantifier within must take less for that.
SELECT regexp_match('ab', '(a?(?:ab)?)b?'), regexp_match('aab', '(a?a(?:ab)?)b?'), regexp_match('ab', 'a?(?:ab)?(b?)');
SELECT regexp_replace('https://www.é.example/a', '^(http|https)://(www\.)?([^/]+)/.*$', '\3 \1'), regexp_replace('éa é a', '\ya', '_', 'g');
