-- A time in a view or a constraint keeps the meaning that it had at its creation.
set timezone = 'UTC';
create table moment (at timestamptz check (at < '2024-01-01 16:00'));
create view afternoon as select count(*) from moment where at > '2024-01-01 12:00';
set timezone = 'Asia/Tokyo';
insert into moment values ('2024-01-01 08:00+00'), ('2024-01-01 13:00+00');
select * from afternoon;
drop view afternoon;
drop table moment;
-- And it is printed, as for a dump, so that any session reads it back as the same time.
create view noon as select timestamptz '2024-01-01 12:00' as at, '{2024-01-01 12:00}'::timestamptz[] as list, date '01/02/2024' as day;
set timezone = 'America/New_York';
select pg_get_viewdef('noon') as definition \gset
set timezone = 'UTC';
set datestyle = 'ISO, DMY';
create view again as :definition
;
select * from noon union all select * from again;
