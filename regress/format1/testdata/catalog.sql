-- All that describes a database's objects, without their OIDs.
select rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolbypassrls, rolconnlimit, rolpassword, rolvaliduntil
from pg_authid order by 1;
select roleid::regrole, member::regrole, grantor::regrole, admin_option, inherit_option, set_option from pg_auth_members order by 1, 2;
select datname, datdba::regrole, datacl, datconnlimit, datallowconn from pg_database order by 1;
select datname, setrole::regrole, setconfig from pg_db_role_setting left join pg_database d on d.oid = setdatabase order by 1, 2;
select defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl from pg_default_acl;
select nspname, nspowner::regrole, nspacl from pg_namespace order by 1;
select description from pg_description where objoid >= 16384 order by 1;
select oid::regclass::text, relkind, relowner::regrole, relacl, reloptions, relpersistence, relispopulated,
    case when relkind = 'i' then pg_get_indexdef(oid) when relkind in ('v', 'm') then pg_get_viewdef(oid) end
from pg_class where oid >= 16384 and relname <> 'builtin_columns' order by 1; -- whose text qualifies names once a catalog has gained a column
select attrelid::regclass::text, attnum, attname, format_type(atttypid, atttypmod), attnotnull, attidentity, attgenerated, attacl, pg_get_expr(adbin, adrelid)
from pg_attribute left join pg_attrdef on adrelid = attrelid and adnum = attnum where attrelid >= 16384 order by 1, 2;
select conname, conrelid::regclass::text, convalidated, pg_get_constraintdef(oid) from pg_constraint order by 1, 2;
select localoid::regclass::text, policytype, distkey from gp_distribution_policy order by 1;
select typname, typtype, typacl, typnotnull, typdefault, format_type(typbasetype, typtypmod) from pg_type where oid >= 16384 order by 1;
select enumlabel from pg_enum order by enumsortorder;
select proname, proacl, pg_get_functiondef(oid) from pg_proc where oid >= 16384 and prokind <> 'a' order by 1;
select * from pg_sequences order by 1, 2;

-- One build shows that the stored state was used. A release that plans a view otherwise builds
-- it again, which is right but may take long: leave such a view out here, and tell the users.
select viewname, builds, commits, state_bytes from gpgo_incremental_views order by 1;
