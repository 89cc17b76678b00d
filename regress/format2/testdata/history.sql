-- Lookups through the stored indexes, and by the placement of the new types.
set search_path = later, public;
select id from indexed where email = 'USER77' union all select id from indexed where name = 'NAME78' order by 1;
select count(*) from indexed where n * 2 = 14 and n > 0;
select id, gp_segment_id from new_types order by 1;
select shard_count();
set role analyst;
select id from shards order by 1;
