-- ON CONFLICT
create table visit (page text primary key, slug text unique, hits int not null default 1 check (hits < 100));
insert into visit values ('a', 'A'), ('b', 'B');
insert into visit values ('a', 'X'), ('c', 'C'), ('c', 'D'), ('d', 'B'), ('d', 'D') on conflict do nothing returning *;
insert into visit values ('e', 'A') on conflict (page) do nothing;
insert into visit as v values ('f', 'F', 5), ('a', 'Z', 5), ('g', 'G', 5), ('b', 'Z2', 7)
    on conflict (page) do update set hits = v.hits + excluded.hits where excluded.hits < 7 returning *;
insert into visit values ('h', 'A') on conflict on constraint visit_slug_key do update set page = excluded.page returning *;
insert into visit values ('b', null), ('b', null) on conflict (page) do update set hits = visit.hits + 1;
insert into visit values ('new', null), ('new', null) on conflict (page) do update set hits = 2;
insert into visit values ('b', null) on conflict (page) do update set hits = 100;
insert into visit values ('b', null) on conflict (page) do update set slug = 'C';
insert into visit values ('b', null) on conflict (page) do update set hits = (select max(hits) from visit) + 1 returning hits;
insert into visit values ('b', null, null) on conflict do nothing;
insert into visit values ('b') on conflict (hits) do nothing;
insert into visit values ('b') on conflict do update set hits = 0;
insert into visit values ('b') on conflict (page) do update set hits = hits + 1;
select * from visit;

create table member (email text, active boolean, logins int default 0);
create unique index member_email on member (lower(email)) where active;
insert into member values ('Ann@x', true), ('ann@x', false), ('ANN@x', null);
insert into member values ('aNN@x', true);
insert into member values ('aNN@x', true) on conflict (lower(email)) do nothing;
insert into member values ('aNN@x', true), ('aNN@x', false)
    on conflict (lower(email)) where active do update set logins = member.logins + 1 returning *;
update member set active = true where email = 'ann@x';

create table tally (k bigint primary key, n int);
insert into tally select g, 1 from generate_series(1, 9000) g;
insert into tally select g, 1 from generate_series(1, 27000, 2) g on conflict (k) do update set n = tally.n + excluded.n;
insert into tally select g % 30000, 9 from generate_series(1, 60000) g on conflict do nothing;
select n, count(*), sum(k) from tally group by n;

-- MERGE
create table account (id int primary key, balance int, note text default 'opened');
create table posting (id int, amount int);
insert into account values (1, 10), (2, 20), (3, 30), (4, 40);
insert into posting values (1, 5), (2, -20), (5, 50), (6, -1), (3, 0);
merge into account a using posting p on a.id = p.id
    when matched and a.balance + p.amount = 0 then delete
    when matched and p.amount = 0 then do nothing
    when matched then update set balance = a.balance + p.amount
    when not matched and p.amount > 0 then insert (id, balance) values (p.id, p.amount)
    when not matched by source then update set note = 'idle'
    returning merge_action(), p.amount, a.*;
select * from account;
merge into account using (values (1), (1)) v (id) on account.id = v.id when matched then update set balance = 0;
merge into account using (values (7), (7)) v (id) on account.id = v.id when not matched then insert values (id);
merge into account using posting p on account.id = p.id when not matched then insert values (account.id);
merge into account using posting p on account.id = p.id when matched then delete when matched then do nothing;
merge into account using posting p on account.id = p.id when not matched by source then delete;
select * from account;
drop table visit, member, tally, account, posting;
