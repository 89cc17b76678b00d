-- A subquery's second row is an error too when the join hashes the outer side, and many of its rows share a key.
create table asked as select 1 as k from generate_series(1, 3);
create table offered as select 1 as k, i from generate_series(1, 50000) i;
select (select i from offered o where o.k = a.k) from asked a;
