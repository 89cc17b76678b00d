-- COPY in text and CSV form.
create table note (id int not null, body text, amount numeric(6,2), day date default '2024-02-29');
copy note from stdin;
1	plain	1.5	2024-01-01
2	tab\tand\nnewline \\ \x41\102	\N	\N
3		-0.005	2024-01-03
\.
copy note (body, id) from stdin with (format csv, header match);
body,id
"a,b ""quoted""
second line",4
,5
"",6
half" quo"ted,7
\.
copy note (id, body) from stdin delimiter '|' null 'nil';
8|nil
\.
copy note (id, body, amount) from stdin with (format csv, force_not_null (body), force_null (amount), quote '''', escape '\') where id <> 11;
9,,''
10,'it\'s',2
11,left out,3
\.
copy (select * from note order by id) to stdout;
copy (select * from note order by id) to stdout csv header force quote day;
copy (select id, body from note where id between 4 and 6 order by id) to stdout (format csv, delimiter ';', null 'NULL');
copy (delete from note where id = 10 returning body) to stdout;

-- Bad input names its line and column, and loads nothing.
copy note (id, amount) from stdin csv;
20,1
21,one
\.
copy note (id, amount) from stdin csv;
20,10000
\.
copy note (id, body) from stdin csv;
20,a
21
\.
copy note (id, body) from stdin csv;
20,a,b
\.
copy note (id, body) from stdin with (format csv, header match);
id,text
\.
copy note (id, day) from stdin with (format csv, on_error ignore);
30,2024-13-01
31,2024-12-01
x,2024-12-02
\.
select id from note where id > 10;
copy note to stdout (format xml);
copy note to stdout (quote '"');
copy note to stdout (format csv, format text);
copy note to stdout (delimiter '||');
copy note (id, id) to stdout;
copy note (missing) to stdout;
drop table note;

-- The option DEFAULT marks fields that take their column's default.
create table marked (id serial, note text default 'none', plain int);
copy marked from stdin (default '\D');
\D	\D	1
\D	\\D	\N
\.
copy marked from stdin (format csv, header, default 'D');
D,D,D
7,"D",3
D,D,
\.
select * from marked order by id;
copy marked from stdin (format csv, default 'D');
8,x,D
\.
copy marked to stdout (default 'D');
