-- Procedures, their transactions, and routines with their own role or settings.
create table batch (n int);
create procedure fill(upto int, inout kept int default 0) language plpgsql as $$
begin
    for i in 1..upto loop
        insert into batch values (i);
        if i % 3 = 0 then rollback; else commit; kept := kept + 1; end if;
    end loop;
end $$;
call fill(5);
select * from batch order by n;
begin;
call fill(1);
rollback;
select fill(1);
call abs(1);
call fill('a', 'b', 'c');

-- What was committed stays when a later part fails. A loop's query outlasts the transactions in it.
do $$
declare r record; kept int := 10; first_start timestamptz := now();
begin
    for r in select n from batch order by n loop
        delete from batch where n = r.n;
        insert into batch values (r.n * 100 / (4 - r.n));
        commit;
        raise notice '% %', r.n, now() > first_start;
    end loop;
end $$;
select * from batch order by n;
truncate batch;
do $$ declare kept int := 10; begin call fill(kept => kept, upto => 2); raise notice '%', kept; end $$;
do $$ begin call fill(1, 2); end $$;
do $$ begin begin commit; exception when division_by_zero then end; end $$;
do $$ begin begin perform 1 / 0; exception when others then insert into batch values (0); commit; end; raise 'later'; end $$;
do $$ begin execute 'call fill(1)'; end $$;
create function commits() returns void language plpgsql as $$ begin commit; end $$;
select commits();
select * from batch order by n;
do $$
begin
    commit;
    set transaction isolation level repeatable read;
    set local application_name = 'local';
    commit and chain;
    raise notice '% %', current_setting('transaction_isolation'), current_setting('application_name') = 'local';
    commit;
    raise notice '%', current_setting('transaction_isolation');
end $$;

-- Deferred constraints are checked at each commit.
create table once (n int unique deferrable initially deferred);
do $$ begin insert into once values (1); commit; insert into once values (1), (2); raise notice 'not yet'; commit; end $$;
select * from once;

-- Routines in SQL may hold any statement.
set check_function_bodies = off;
create procedure rebuild(size int, out total bigint) language sql as $$
    create table built as select generate_series(1, size) as n;
    select sum(n) from built;
$$;
reset check_function_bodies;
call rebuild(4, null);
drop function rebuild(int);
alter procedure rebuild(int, bigint) rename to build;
\sf build
drop routine build;

-- SECURITY DEFINER and SET.
create role regress_procedures_owner;
create role regress_procedures_caller;
create schema vault authorization regress_procedures_owner;
set role regress_procedures_owner;
create table vault.secret as select 42 as answer;
grant usage on schema vault to regress_procedures_caller;
create function vault.reveal() returns text language plpgsql security definer set search_path = vault, pg_temp as $$
begin return current_user || ' ' || (select answer from secret); end $$;
create function vault.reveal_sql() returns int language sql security definer as 'select answer from vault.secret';
create function vault.escape() returns void language plpgsql security definer as $$ begin reset role; end $$;
create procedure vault.commits() language plpgsql security definer as $$ begin commit; end $$;
set role regress_procedures_caller;
select vault.reveal(), vault.reveal_sql(), current_user, current_setting('search_path');
select * from vault.secret;
select vault.escape();
call vault.commits();
reset role;
\sf vault.reveal
alter function vault.reveal_sql() security invoker;
set role regress_procedures_caller;
\set VERBOSITY terse
select vault.reveal_sql();
\set VERBOSITY default
reset role;
drop schema vault cascade;
drop role regress_procedures_owner, regress_procedures_caller;

create function in_tokyo(t timestamptz) returns text language plpgsql set timezone = 'Asia/Tokyo' set my.kept = 'clause' as $$
declare shown text := t;
begin
    set local timezone = 'America/Lima';
    set my.kept = 'body';
    set local my.other = 'local';
    return shown || ' ' || t;
end $$;
set timezone = 'UTC';
begin;
select in_tokyo('2024-01-01 00:00Z'), timestamptz '2024-01-01 00:00Z';
select current_setting('timezone'), current_setting('my.kept'), current_setting('my.other');
commit;
select current_setting('my.kept'), nullif(current_setting('my.other', true), '');
alter function in_tokyo reset my.kept;
select proconfig, prosecdef, prokind from pg_proc where proname = 'in_tokyo';
create function quiet() returns void language plpgsql set client_min_messages = warning as $$ begin raise notice 'hidden'; raise info 'shown'; end $$;
select quiet();
