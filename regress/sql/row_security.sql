-- Policies decide which rows a role reads and writes, by every way to them.
create role regress_rls_owner;
create role regress_rls_ann;
create role regress_rls_bob;
create role regress_rls_auditor bypassrls;
grant create on schema public to regress_rls_owner, regress_rls_ann;
set role regress_rls_owner;
create table clearance (who name, level int);
create table document (id int primary key, author name not null default current_user, level int, body text);
insert into clearance values ('regress_rls_ann', 2), ('regress_rls_bob', 1);
insert into document values (1, 'regress_rls_ann', 1, 'a1'), (2, 'regress_rls_ann', 2, 'a2'), (3, 'regress_rls_bob', 1, 'b1'),
    (4, 'regress_rls_bob', 3, 'secret'), (5, 'regress_rls_bob', null, 'unfiled');
grant all on document to public;
grant select on clearance to public;
alter table document enable row level security;

-- Without a policy nothing passes, except for the owner.
select count(*) from document;
set role regress_rls_ann;
select count(*), row_security_active('document') from document;
insert into document (id) values (9);
create policy mine on document using (true);

set role regress_rls_owner;
create policy cleared on document for select using (level <= (select c.level from clearance c where who = current_user));
create policy adds on document for insert with check (author = current_user);
create policy edits on document for update using (author = current_user) with check (exists (select from clearance c where c.level = document.level));
create policy removes on document for delete to regress_rls_bob using (author = current_user);
create policy no_drafts on document as restrictive using (body not like 'draft%');
create policy adds on document for insert with check (true);
create policy wrong on document for insert using (true);
select policyname, permissive, roles, cmd, qual is null, with_check is null from pg_policies where tablename = 'document' order by 1;
select qual from pg_policies where policyname = 'removes';

set role regress_rls_ann;
select id from document order by id;
copy (select id from document order by id) to stdout;
create table copied as select * from document;
select count(*) from copied;
select count(*) from pg_stats where tablename = 'document';

-- No function or error of the query sees a hidden row.
create function peek(t text) returns boolean language plpgsql cost 0.001 as $$ begin assert t <> 'secret'; return true; end $$;
select count(*) from document where peek(body);
select count(*) from document where 1 / (level - 3) = 0;
update document set body = body where peek(body) and 1 / (level - 3) < 5;

-- Changes.
insert into document values (6, default, 1, 'new');
insert into document values (7, 'regress_rls_bob', 1, 'forged');
insert into document values (7, default, 1, 'draft');
insert into document values (7, default, 3, 'unreadable') returning id;
insert into document values (7, default, 3, 'unreadable');
insert into document values (4, default, 1, 'taken');
update document set body = body || '!' where level = 1 returning id > 0;
update document set level = 9 where id = 1;
delete from document where id = 1 returning id;
select id from document order by id for update;
insert into document values (1, default, 1, 'x') on conflict (id) do update set body = 'upserted';
insert into document values (3, default, 1, 'x') on conflict (id) do update set body = 'stolen';
insert into document values (4, default, 1, 'x') on conflict do nothing;
merge into document d using (values (2), (8)) s (id) on d.id = s.id
    when matched then update set body = 'merged' when not matched then insert (id, level, body) values (s.id, 1, 'merged');
merge into document d using (values (3)) s (id) on d.id = s.id when matched then update set body = 'stolen';
merge into document d using (values (2)) s (id) on d.id = s.id when matched then delete;

-- A DELETE that reads no column is not limited by the policies for SELECT.
set role regress_rls_bob;
begin;
delete from document where id = 4 returning id;
delete from document;
set role regress_rls_auditor;
select id, body from document order by id;
rollback;

-- A view reads as its owner, unless it says otherwise. One prepared statement serves each role its own rows.
set role regress_rls_owner;
create view all_documents as select id from document;
create view own_documents with (security_invoker) as select id from document;
grant select, delete on all_documents, own_documents to public;
prepare counted as select (select count(*) from all_documents) as by_owner, (select count(*) from own_documents) as by_invoker;
execute counted;
set role regress_rls_bob;
execute counted;
set row_security = off;
execute counted;
reset row_security;
set role regress_rls_owner;
alter table document force row level security;
execute counted;
alter table document no force row level security;

-- Foreign keys go around policies.
create table remark (document int references document on delete cascade);
grant insert on remark to public;
set role regress_rls_ann;
insert into remark values (4);

-- Definitions follow renames, and hold what they use.
set role regress_rls_owner;
alter table document rename level to grade;
alter policy cleared on document rename to graded;
alter policy removes on document to regress_rls_ann using (grade = 2);
set role regress_rls_ann;
delete from own_documents returning id;
set role regress_rls_owner;
\set VERBOSITY sqlstate
create policy wrong on document using (sum(id) > 0);
drop table clearance;
alter table document alter grade type bigint;
create policy circular on document for select using (id in (select id from document));
set role regress_rls_ann;
select from document;
reset role;
drop role regress_rls_ann;
\set VERBOSITY default
drop policy circular on document;
drop policy if exists circular on document;
alter table document disable row level security;
set role regress_rls_bob;
select count(*) from document;

-- The predefined roles.
select count(*) from remark;
reset role;
grant pg_read_all_data, pg_monitor to regress_rls_bob;
set role regress_rls_bob;
select count(*), has_table_privilege('remark', 'select'), has_table_privilege('remark', 'delete'), pg_has_role('pg_read_all_stats', 'usage') from remark;
reset role;
set client_min_messages = warning;
drop owned by regress_rls_ann, regress_rls_bob, regress_rls_auditor, regress_rls_owner cascade;
drop role regress_rls_ann, regress_rls_bob, regress_rls_auditor, regress_rls_owner;
