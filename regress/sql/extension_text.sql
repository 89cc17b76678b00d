-- pg_trgm, fuzzystrmatch and unaccent.
create extension pg_trgm;
create extension fuzzystrmatch;
create extension unaccent;
create table names (id serial, name text);
insert into names (name) select unnest(string_to_array('Smith,Schmidt,Knight,Wright,Xavier,Jose,San Jacinto,Caesar,Chianti,Michael,Bacchus,Focaccia,Edge,Laugh,Ghislane,Tagliaro,'
    'Cabrillo,Thumb,Philipp,Rogier,Island,Schenker,Thomas,Filipowicz,Breaux,Zhao,Arnow,Czerny,McHugh,Ashcraft,Tymczak,Pfister,O''Brien,van der Berg,Schwartzenegger,Moskowitz,'
    'Auerbach,Jackson,whale,science,nation,dumb,gnome,ache,123,', ','));
select name, soundex(name), difference(name, 'Smyth'), metaphone(name, 6), dmetaphone(name), dmetaphone_alt(name), daitch_mokotoff(name), levenshtein(name, 'Schmitt') from names order by id;
select levenshtein('GUMBO', 'GAMBOL', 2, 1, 1), levenshtein('é', 'e'), levenshtein('', 'abc', 5, 1, 1), levenshtein_less_equal('extensive', 'exhaustive', 4), levenshtein_less_equal('extensive', 'exhaustive', 1, 1, 1, 2) > 2;
select levenshtein(repeat('a', 256), 'b');
select metaphone('a', 0);
select metaphone(repeat('a', 256), 1);
select show_trgm('a b-C, foo|bar 12'), show_trgm(''), show_trgm('()');
select a.name, b.name, similarity(a.name, b.name), word_similarity(a.name, b.name), strict_word_similarity(a.name, b.name)
from names a join names b on a.id <> b.id and a.name <-> b.name < 0.85 order by a.id, b.id;
select name from names where name % 'Smit' order by name <-> 'Smit', id;
select name, 'berg' <<-> name, name <->>> 'berg' from names where 'berg' <% name and name %> 'berg' and 'berg' <<% name and name %>> 'berg';
prepare alike as select count(*) from names where name % 'Smit';
execute alike;
set pg_trgm.similarity_threshold = 0.05;
execute alike;
select show_limit(), set_limit(0.9);
show pg_trgm.similarity_threshold;
execute alike;
set pg_trgm.word_similarity_threshold = 2;
select set_limit(-1);
create index on names using gist (name gist_trgm_ops (siglen = 32));
select name from names order by name <-> 'Tomas' limit 1;
select unaccent('Crème brûlée, Łódź, Æsir, ß, Ørsted, ёлка, Ελλάδα, ½ “q” © 日本'), unaccent(U&'e\0301');
