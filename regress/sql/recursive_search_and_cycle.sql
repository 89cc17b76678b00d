create table edge (f int, t int);
insert into edge values (1, 2), (1, 3), (2, 4), (4, 1), (3, 5);
with recursive walk (f, t) as (select * from edge where f = 1 union all select e.* from edge e join walk w on e.f = w.t)
search depth first by f, t set place cycle f, t set looped using path
select * from walk order by place;
with recursive walk (f, t) as (select * from edge where f = 1 union all select e.* from edge e, walk w where e.f = w.t)
search breadth first by t set place cycle t set looped to 'y' default 'n' using path
select f, t, place, looped from walk order by place, f, path;
with walk as (select 1 as a) search depth first by a set place select * from walk;
with recursive walk (a) as (select 1 union select a from walk) search depth first by b set place select * from walk;
drop table edge;
