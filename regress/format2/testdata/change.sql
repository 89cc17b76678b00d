reset role;
set search_path = later, public;
insert into new_types select * from new_samples where id > 15 or id = 2;
delete from new_types where id % 4 = 1;
alter table events add partition march start (date '2024-03-01') end (date '2024-04-01');
insert into events values (20, '2024-03-05', 'fr');
insert into shards values (11, 'fires');
delete from shards where id = 2;
insert into bookings values (1, '[5,9)');
insert into barrier values (1);
delete from tuned where id = 1;
call tidy();
-- fails
insert into indexed values (9000, 'USER5', 'other', 1);
-- fails
insert into indexed values (9000, 'other', 'NAME5', 1);
-- fails
insert into bookings values (1, '[2,3)');
-- fails
insert into events values (21, '2025-01-01', 'de');
-- fails
drop function multiply;
set role analyst;
-- fails
insert into shards values (12, null);
