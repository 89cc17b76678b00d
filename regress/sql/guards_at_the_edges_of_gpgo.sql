-- requires: gpgo
-- EXCHANGE leaves the privileges on columns with the names.
create role regress_edge;
create table events (id int, kind int) distributed by (id) partition by list (kind) (partition one values (1));
create table staged (like events) distributed by (id);
insert into staged values (7, 1);
grant select (id) on staged to regress_edge;
alter table events exchange partition one with table staged;
select has_column_privilege('regress_edge', 'events_1_prt_one', 'id', 'select') as partition, has_column_privilege('regress_edge', 'staged', 'id', 'select') as staged;
drop table staged;
drop role regress_edge;
-- An exclusive start of several keys.
create table grid (x int, y int) distributed by (x) partition by range (x, y)
    (partition inside start (1, 1) exclusive end (2, 2), default partition outside);
insert into grid values (1, 1), (1, 2);
select tableoid::regclass, * from grid order by y;
-- A view's group has one spelling of a key that has two.
create table prices (price numeric) distributed randomly;
insert into prices select case when g % 2 = 0 then 1.0 else 1.00 end from generate_series(1, 1000) g;
create incremental materialized view by_price as select price, count(*) from prices group by price;
select price::text, count(*) from prices group by 1 order by 1;
-- RETURN QUERY fits a value to its column's modifier, where PostgreSQL refuses the query.
create type priced as (price numeric(5, 2));
create function unrounded() returns setof priced language plpgsql as $$ begin return query select 1.005; end $$;
select * from unrounded();
