-- A row that leaves the partition which a foreign key references.
create table keyed (id int, side int, primary key (id, side)) distributed by (id) partition by list (side);
create table keyed1 partition of keyed for values in (1);
create table keyed2 partition of keyed for values in (2);
alter table keyed1 add unique (id);
create table children (parent int references keyed1 (id)) distributed by (parent);
insert into keyed values (1, 1), (2, 1);
insert into children values (1);
update keyed set side = 2 where id = 2;
update keyed set side = 2 where id = 1;
-- An index of the NULLs has no other rows.
create table sparse (id int, n int) distributed by (id);
insert into sparse select g, nullif(g % 3, 0) from generate_series(1, 3000) g;
create index on sparse (id) where n is null;
set enable_seqscan = off;
select * from sparse where id = 4 and n = 1;
reset enable_seqscan;
-- Policies.
create role regress_edge;
create table notes (id int primary key, owner text, body text) distributed by (id);
create table readers (id int) distributed by (id);
insert into notes values (1, 'other', 'hidden'), (2, 'regress_edge', 'own');
insert into readers values (1), (2);
grant all on notes, readers to regress_edge;
alter table notes enable row level security;
alter table readers enable row level security;
create policy reads on notes for select using (owner = current_user);
create policy adds on notes for insert with check (true);
create policy changes on notes for update using (true);
create policy has_note on readers using (exists (select from notes));
set role regress_edge;
select id from notes order by 1;
insert into notes values (1, 'regress_edge', 'taken') on conflict (id) do update set owner = excluded.owner returning body;
reset role;
drop table notes, readers;
drop role regress_edge;
-- PL/pgSQL's arithmetic.
do $$ declare n int := -2147483647; begin n := n - 2; raise notice '%', n; end $$;
do $$ declare n smallint := -32767; step smallint := 2; begin raise notice '%', n - step < 0; end $$;
