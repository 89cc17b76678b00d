-- requires: 3 segments
-- How many partitions a scan chooses. TestPartitionsChangeNoAnswer checks that they are the right ones.
create function chosen(query text) returns setof text language plpgsql as $$
declare line text;
begin
    for line in execute 'explain (analyze, costs off) ' || query loop
        if line like '%Partitions selected%' then
            return next btrim(line);
        end if;
    end loop;
end $$;
create table sales (id int, day date, region text) distributed by (id) partition by range (day)
subpartition by list (region) subpartition template (subpartition eu values ('de', 'fr'), default subpartition rest)
(start ('2024-01-01') end ('2025-01-01') every (interval '1 month'), default partition other);
insert into sales select n, date '2024-01-01' + n % 366, (array['de', 'fr', 'us'])[n % 3 + 1] from generate_series(1, 20000) n;
create table holidays (day date, name text);
insert into holidays values ('2024-01-01', 'new year'), ('2024-05-01', 'may'), ('2024-12-25', 'christmas');

explain (costs off) select * from sales where day = '2024-03-05' and region = 'de';
select condition, chosen('select * from sales where ' || condition)
from (values
    ('true'),
    ($$day >= '2024-02-01' and day < '2024-04-01'$$),
    ($$day > '2024-01-31' and day <= '2024-02-29'$$),
    ($$day in ('2024-01-05', '2024-06-05') and region <> 'de' and region <> 'fr'$$),
    ($$day is null or region = 'de' and day = '2030-01-01'$$),
    ($$not day < '2024-12-01'$$),
    ($$day < timestamp '2024-02-01 00:00:01' and day >= timestamptz '2024-01-01'$$),
    ($$day > now() + interval '100 years'$$),
    ($$day = (select min(day) from holidays)$$),
    ($$day in (select day from holidays where name <> 'may')$$)
) c (condition);
prepare one_day (date) as select count(*) from sales where day = $1;
select chosen($$execute one_day('2024-07-01')$$);
select chosen($$update sales set id = id where day = '2024-07-01' and region = 'us'$$);

-- Ranges of text follow their collation.
create table names (name text collate "en-x-icu") partition by range (name);
create table names_a partition of names for values from (minvalue) to ('m');
create table names_m partition of names for values from ('m') to (maxvalue);
insert into names values ('apple'), ('Zebra'), ('Émile'), ('mango');
select tableoid::regclass, name from names order by name;
select condition, chosen('select * from names where ' || condition)
from (values ($$name > 'n'$$), ($$name = 'Zebra'$$), ($$name < 'a' collate "C"$$)) c (condition);
select name from names where name < 'a' collate "C";
select name from names where name > 'n';
