-- A time in a view or a constraint keeps the meaning that it had at its creation.
set timezone = 'UTC';
create table moment (at timestamptz check (at < '2024-01-01 16:00'));
create view afternoon as select count(*) from moment where at > '2024-01-01 12:00';
set timezone = 'Asia/Tokyo';
insert into moment values ('2024-01-01 08:00+00'), ('2024-01-01 13:00+00');
select * from afternoon;
drop view afternoon;
drop table moment;
