-- One of each kind of object, with rows.
create schema "App";
create type "App".mood as enum ('sad', 'ok');
create type pair as (x int, y text);
create domain positive as int default 3 check (value > 0);
create function "App".inc(a int, b int default 1) returns int language sql immutable as 'select a + b';
create table "App".parent (
    id serial primary key, name varchar(20) not null unique, mood "App".mood default 'ok', p pair, d positive,
    price numeric(10, 2) check (price >= 0), tags text[], doc jsonb, raw bytea, at timestamptz default '2020-01-01 12:00Z');
create table child (
    id bigint generated always as identity primary key, dropped int, parent_id int references "App".parent on delete cascade,
    twice int generated always as (parent_id * 2) stored, c char(3) check (c in ('a', 'b')), z int default "App".inc(1));
alter table child drop dropped;
create index on child (lower(c), parent_id desc) where parent_id > 0;
create index on child (c bpchar_pattern_ops) with (fillfactor = 70);
create view joined as select p.*, c.c from "App".parent p left join child c on c.parent_id = p.id where mood = 'ok'::"App".mood;
create view renamed (n) as select name from joined order by name;
create materialized view counted as select count(*) from joined;
alter table "App".parent rename name to title;
alter table "App".parent add c int;
create sequence numbers start 5;
comment on table child is 'the children';
comment on column child.c is 'a letter';
grant select on child to public;
insert into "App".parent (title, p, tags, price, doc, raw)
values (e'tab\there', (1, 'x y'), '{a,"b,c"}', 1.5, '{"k": [1]}', '\x00ff'), ('é', null, null, null, null, null);
insert into child (parent_id, c) select 1 + g % 2, 'a' from generate_series(1, 5000) g;
refresh materialized view counted;
create function "App".fail() returns trigger language plpgsql as $$ begin raise 'trigger % fired', tg_name; end $$;
create trigger guarded before insert or update of c on child for each row when (new.c <> 'z') execute function "App".fail('it''s', 2);
create trigger summed after update on child referencing old table o new table n execute function "App".fail();
create constraint trigger checked after delete on child initially deferred for each row execute function "App".fail();
create trigger instead instead of insert on renamed for each row execute function "App".fail();
alter table child enable replica trigger summed;
comment on trigger guarded on child is 'refuses rows';
create function "App".longer(a text, b text) returns text language sql immutable as 'select case when length(b) > length(a) then b else a end';
create aggregate "App".longest(text) (sfunc = "App".longer, stype = text, initcond = '', combinefunc = "App".longer, parallel = safe);
create view longest_title as select "App".longest(title) from "App".parent;
create table secrets (owner name, body text);
alter table secrets enable row level security, force row level security;
create policy own on secrets for select using (owner = current_user);
create policy short on secrets as restrictive for insert to pg_database_owner with check (length(body) < (select max(id) from "App".parent));
