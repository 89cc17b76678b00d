-- Predefined roles can be granted, and cannot be changed.
create role predefined_reader;
create role predefined_member in role predefined_reader;
grant pg_read_server_files to predefined_reader;
select oid, rolname, rolsuper, rolinherit, rolcanlogin from pg_roles where rolname like 'pg%server\_files' order by 1;
select pg_has_role('predefined_member', 'pg_read_server_files', 'usage') as reads,
       pg_has_role('predefined_member', 'pg_write_server_files', 'usage') as writes;
select roleid::regrole from pg_auth_members where member = 'predefined_reader'::regrole;
alter role pg_read_server_files login;
alter role pg_read_server_files set work_mem = '1MB';
alter role pg_read_server_files rename to predefined_other;
drop role pg_write_server_files;
revoke pg_read_server_files from predefined_reader;
select pg_has_role('predefined_member', 'pg_read_server_files', 'usage') as reads;
drop role predefined_member, predefined_reader;
