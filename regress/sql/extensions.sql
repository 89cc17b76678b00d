-- An extension's objects exist only after CREATE EXTENSION, in its schema.
select similarity('a', 'b');
select 'a'::citext;
create schema ext;
create extension citext schema ext;
create extension citext;
create extension if not exists citext;
create extension hstore with schema ext;
create extension pg_trgm;
create extension "uuid-ossp" schema ext;
create extension if not exists plpgsql with schema pg_catalog;
create extension unaccent schema nowhere;
create extension unaccent version '9.9';
select extname, extnamespace::regnamespace, extrelocatable, obj_description(oid, 'pg_extension') from pg_extension order by 1;
select 'a'::citext;
select uuid_nil();
select ext.uuid_nil(), 'a'::ext.citext operator(ext.=) 'A' as as_citext;
create table people (
    id uuid primary key default ext.uuid_generate_v4(), email ext.citext unique, attrs ext.hstore, name text check (similarity(name, 'root') < 1));
create index on people using gin (attrs);
create index on people using gist (attrs ext.gist_hstore_ops (siglen = 32));
create index on people using gin (name gin_trgm_ops);
create view alike as select email, attrs operator(ext.->) 'k' as k from people where name % 'ann' and email operator(ext.<>) 'X';
\d people
select pg_get_viewdef('alike') ~ 'OPERATOR\(ext.->\).* % .*OPERATOR\(ext.<>\)' as qualified;
insert into people (email, attrs, name) values ('Ann@x', 'k=>v', 'anne'), ('x', null, 'anna');
insert into people (email) values ('ann@X');
select * from alike;
-- Whatever uses an extension depends on it, and follows it to another schema.
\set VERBOSITY terse
drop extension hstore;
drop extension "uuid-ossp";
drop extension pg_trgm;
drop schema ext;
create type ext.citext as enum ();
-- Dumps hold grants on all of an extension's functions.
grant all on function similarity(text, text), gtrgm_in(cstring), ext.citextout(ext.citext) to pg_monitor;
grant all on function gtrgm_nothing(cstring) to pg_monitor;
alter extension hstore set schema public;
alter extension pg_trgm set schema ext;
alter schema ext rename to ext2;
\d people
select * from alike;
insert into people (email, name) values ('r', 'root');
set search_path = public, ext2;
select pg_get_viewdef('alike') !~ 'OPERATOR' as unqualified;
select 'citext'::regtype, 'hstore[]'::regtype, 'similarity'::regproc, '%(text,text)'::regoperator;
reset search_path;
select 'ext2.citext'::regtype, 'ext2.similarity'::regproc;
set client_min_messages = warning;
drop extension pg_trgm, "uuid-ossp", hstore cascade;
\d people
select 'a=>1'::hstore;
drop extension hstore;
drop extension if exists hstore;
begin;
create extension fuzzystrmatch;
select soundex('Anne');
rollback;
select soundex('Anne');
-- A user's function may have the name of one of an extension that is not there.
create function soundex(text) returns text language sql return 'mine';
select soundex('Anne');
create extension fuzzystrmatch;
create extension fuzzystrmatch schema ext2;
select soundex('Anne'), ext2.soundex('Anne');
create function ext2.soundex(text) returns text language sql return 'mine';
