-- requires: gpgo
-- Storage options are kept and shown, and a table without a DISTRIBUTED clause gets the one that Greenplum would give it.
create table heap (a int, b text);
create table by_row (a int, b text) with (appendonly=true, orientation=row, compresstype=zlib, compresslevel=5, fillfactor=70) distributed by (b);
create table by_column (a int encoding (compresstype=rle_type, blocksize=8192), b text, c date, column b encoding (compresstype=zstd), default column encoding (compresslevel=3))
with (appendoptimized=true, orientation=column) distributed randomly;
create table of_seven (a int, b text) using ao_column with (compresstype=zstd) distributed replicated;
create view a_view as select 1;
create external table outside (a int) location ('gpfdist://127.0.0.1:1/a.csv') format 'csv';
create view storage as select relname, relstorage, amname, reloptions from pg_class c left join pg_am m on m.oid = relam where relnamespace = 'public'::regnamespace;
table storage order by 1;
select relid::regclass, compresstype, compresslevel, blocksize, columnstore from pg_appendonly order by 1;
alter table by_column add d int encoding (compresstype=zlib), alter c set encoding (compresstype=none);
select attrelid::regclass, attnum, attoptions from pg_attribute_encoding order by 1, 2;
alter table heap set access method ao_row;
alter table by_row set (compresslevel=9), reset (fillfactor);
create table copied (like by_column including storage);
select * from storage where relname in ('heap', 'by_row', 'copied') order by 1;
set gpgo.portable_dump = on;
select * from storage where relname in ('by_row', 'of_seven') order by 1;
reset gpgo.portable_dump;
create table bad (a int encoding (colour=red));
create table bad (a int) using nothing;
-- Distribution.
create schema d;
set search_path = d, public;
create table facts (id int, customer int, day date, total numeric) distributed by (customer, day);
create table like_hashed (extra int, like facts);
create table like_random (like by_column);
create table like_replicated (like of_seven);
create table like_with_key (like facts, primary key (id));
create table like_with_clause (like facts) distributed by (total);
create table shared_unique (a int, b int, c int, unique (c, b), unique (a, b));
create table classed (a int, b text) distributed by (b pg_catalog.text_ops, a cdbhash_int4_ops);
create table bad (a int) distributed by (a text_ops);
create table as_scan as select total, day, customer as who from facts where id > 0;
create table as_lost_key as select total, customer from facts;
create table as_grouped as select sum(total), id from facts group by id;
create table as_joined as select total, x, customer, day from facts left join (values (1)) v (x) on x = id;
create table as_values as select '{}'::json as j, 1 as n;
select total, day, customer into selected from facts;
set gp_create_table_random_default_distribution = on;
create table random_as as select * from facts;
create table random_like (like facts);
select relname, pg_get_table_distributedby(oid) from pg_class where relnamespace = 'd'::regnamespace and relkind = 'r' order by 1;
-- COPY takes the options of external tables.
create table loaded (a int, b text, c text);
copy loaded from stdin delimiter '|' escape 'off' newline 'LF' fill missing fields log errors segment reject limit 5 rows;
1|back\slash
two|bad|row
3|x|y
\.
table loaded order by 1;
select linenum, rawdata from gp_read_error_log('loaded');
copy loaded from stdin newline 'often';
copy loaded to stdout fill missing fields;
copy loaded to '/<SEGID>' on segment;
analyze rootpartition loaded;
