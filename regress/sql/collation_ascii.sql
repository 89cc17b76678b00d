-- Under the C locale only ASCII has cases and classes.
create table words (id int, c text collate "C", u text collate pg_c_utf8) distributed by (id);
insert into words select id, w, w from (values (1, 'Éa éA'), (2, 'straße'), (3, 'ÀÀàà'), (4, 'x' || chr(160) || 'y' || chr(133)), (5, 'plain Text'), (6, chr(8490))) v(id, w);
select id, upper(c), lower(c), initcap(c), upper(u), lower(u), initcap(u) from words where id <> 4 order by id;
select upper('é' collate "POSIX"), upper('é' collate ucs_basic), upper('é' collate "default"), upper(c collate pg_c_utf8) from words where id = 1;
select id, c ilike 'éa%', u ilike 'éa%', c not ilike '%ÉA', c ilike upper(u) collate "C", c ilike 'k', u ilike 'k' from words order by id;
select id, c ~* '^é', u ~* '^é', c ~* '^[à-ÿ]', u ~* '^[à-ÿ]', c ~* '^(.).\1', u ~* '^(.).\1', c ~ '\ya', u ~ '\ya' from words order by id;
select id, class, regexp_count(c, class), regexp_count(u, class)
from words, unnest(array['\w', '\W', '\s', '[\S]', '[[:alpha:]]', '[^[:upper:]]', '[[:print:]]', '[[:cntrl:]]']) class where id in (1, 4) order by id, class;
select regexp_replace(c, '\w', '.', 'g'), regexp_replace(u, '\w', '.', 'g'), substring(c from '\w+'), c similar to '[[:alpha:]]+' from words where id = 2;
select regexp_split_to_table(c, '\W') from words where id = 2;
select regexp_matches(c, '\w+', 'g') from words where id = 2;
select count(*) from words where upper(c) = upper(u) collate "C";
select id, c ilike any (array['éa%', 'STRAßE']) from words order by id;
