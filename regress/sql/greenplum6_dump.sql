-- requires: gpgo
-- A warehouse in the form in which Greenplum 6's pg_dumpall and pg_dump write it, and then what it should hold.
SET default_transaction_read_only = off;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;

CREATE RESOURCE QUEUE six_nightly ACTIVE THRESHOLD 4 COST THRESHOLD 1e+09 NOOVERCOMMIT IGNORE THRESHOLD 100.00 WITH (priority='low', memory_limit='500MB');
CREATE RESOURCE QUEUE six_adhoc WITH (active_statements=10, max_cost=-1, min_cost=0, cost_overcommit=0, priority='medium', memory_limit='-1');
CREATE RESOURCE GROUP six_reports WITH (concurrency=5, cpu_rate_limit=10, memory_limit=10, memory_shared_quota=80, memory_spill_ratio=0, memory_auditor=vmtracker);
CREATE ROLE six_admin;
ALTER ROLE six_admin WITH SUPERUSER INHERIT CREATEROLE CREATEDB LOGIN NOREPLICATION CREATEEXTTABLE (protocol='gpfdist', type='readable') CREATEEXTTABLE (protocol='gpfdist', type='writable') CREATEEXTTABLE (protocol='http');
CREATE ROLE six_reader;
ALTER ROLE six_reader WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION RESOURCE QUEUE six_adhoc RESOURCE GROUP six_reports;
ALTER ROLE six_reader SET gp_default_storage_options TO 'appendonly=true,orientation=column';
SET allow_system_table_mods = true;
RESET allow_system_table_mods;

SET gp_default_storage_options = '';
SET statement_timeout = 0;
SET lock_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET default_with_oids = false;

CREATE SCHEMA dw;
ALTER SCHEMA dw OWNER TO six_admin;
CREATE EXTENSION IF NOT EXISTS plpgsql WITH SCHEMA pg_catalog;
COMMENT ON EXTENSION plpgsql IS 'PL/pgSQL procedural language';
CREATE OR REPLACE PROCEDURAL LANGUAGE plpgsql;
ALTER PROCEDURAL LANGUAGE plpgsql OWNER TO six_admin;
GRANT ALL ON LANGUAGE plpgsql TO six_reader;

CREATE TYPE dw.tier AS ENUM (
    'basic',
    'gold'
);
ALTER TYPE dw.tier OWNER TO six_admin;
CREATE DOMAIN dw.amount AS numeric(12,2)
	CONSTRAINT amount_check CHECK ((VALUE >= (0)::numeric));

CREATE FUNCTION dw.load_orders(since date) RETURNS bigint
    LANGUAGE plpgsql MODIFIES SQL DATA SECURITY DEFINER
    SET search_path TO 'dw'
    AS $$
DECLARE
    n bigint;
BEGIN
    CREATE TEMP TABLE fresh WITH (appendonly=true) ON COMMIT DROP AS SELECT * FROM orders WHERE placed >= since DISTRIBUTED BY (id);
    ANALYZE fresh;
    INSERT INTO daily SELECT placed, sum(total) FROM fresh GROUP BY 1;
    GET DIAGNOSTICS n = ROW_COUNT;
    RETURN n;
END $$;
ALTER FUNCTION dw.load_orders(since date) OWNER TO six_admin;
CREATE FUNCTION dw.with_tax(numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE STRICT CONTAINS SQL
    AS $_$ SELECT round($1 * 1.2, 2) $_$;
CREATE FUNCTION dw.customer_names() RETURNS SETOF text
    LANGUAGE sql STABLE READS SQL DATA ROWS 100 EXECUTE ON MASTER
    AS $$ SELECT name FROM dw.customers $$;
CREATE ORDERED AGGREGATE dw.array_accum(anyelement) (
    SFUNC = array_append,
    STYPE = anyarray,
    INITCOND = '{}'
);
ALTER AGGREGATE dw.array_accum(anyelement) OWNER TO six_admin;
CREATE AGGREGATE dw.total_of(numeric) (
    SFUNC = numeric_add,
    STYPE = numeric,
    INITCOND = '0',
    PREFUNC = numeric_add
);

SET default_tablespace = '';

CREATE TABLE dw.customers (
    id integer NOT NULL,
    name text,
    tier dw.tier DEFAULT 'basic'::dw.tier
)
 DISTRIBUTED REPLICATED;
ALTER TABLE dw.customers OWNER TO six_admin;
CREATE SEQUENCE dw.customers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE dw.customers_id_seq OWNER TO six_admin;
ALTER SEQUENCE dw.customers_id_seq OWNED BY dw.customers.id;

CREATE TABLE dw.orders (
    id bigint ENCODING (compresstype=rle_type,compresslevel=2,blocksize=32768),
    customer integer ENCODING (compresstype=zstd,compresslevel=5,blocksize=32768),
    placed date ENCODING (compresstype=none,compresslevel=0,blocksize=32768),
    total dw.amount ENCODING (compresstype=zlib,compresslevel=1,blocksize=32768),
    CONSTRAINT orders_id_check CHECK ((id > 0))
)
WITH (appendonly='true', orientation='column', compresstype=zstd, compresslevel='5')
 DISTRIBUTED BY (id pg_catalog.cdbhash_int8_ops, customer pg_catalog.cdbhash_int4_ops);
ALTER TABLE ONLY dw.orders ALTER COLUMN total SET STATISTICS 500;
ALTER TABLE dw.orders OWNER TO six_admin;
COMMENT ON COLUMN dw.orders.total IS 'Before tax';

CREATE TABLE dw.daily (
    day date,
    total numeric
)
WITH (appendonly='true', orientation='row', compresstype=quicklz, checksum='true', blocksize='65536')
 DISTRIBUTED RANDOMLY;
ALTER TABLE dw.daily OWNER TO six_admin;

CREATE TABLE dw.sales (
    id integer NOT NULL,
    day date NOT NULL,
    region text NOT NULL,
    amount numeric DEFAULT 0
)
 DISTRIBUTED BY (id) PARTITION BY RANGE(day) 
          SUBPARTITION BY LIST(region) 
          (
          START ('2024-01-01'::date) END ('2024-02-01'::date) EVERY ('1 mon'::interval) WITH (tablename='sales_1_prt_2', appendonly='false') 
                  (
                  SUBPARTITION eu VALUES('de', 'fr') WITH (tablename='sales_1_prt_2_2_prt_eu', appendonly='true', orientation='column', compresstype=zlib, compresslevel='1' ) 
                            COLUMN id ENCODING (compresstype=zlib, compresslevel=1, blocksize=32768) 
                            COLUMN day ENCODING (compresstype=rle_type, compresslevel=1, blocksize=32768), 
                  DEFAULT SUBPARTITION rest  WITH (tablename='sales_1_prt_2_2_prt_rest', appendonly='false')
                  ), 
          START ('2024-02-01'::date) END ('2024-03-01'::date) EVERY ('1 mon'::interval) WITH (tablename='sales_1_prt_3', appendonly='false') 
                  (
                  SUBPARTITION eu VALUES('de', 'fr') WITH (tablename='sales_1_prt_3_2_prt_eu', appendonly='false'), 
                  DEFAULT SUBPARTITION rest  WITH (tablename='sales_1_prt_3_2_prt_rest', appendonly='false')
                  ), 
          PARTITION "Spring" START ('2024-03-01'::date) END ('2024-05-31'::date) INCLUSIVE WITH (tablename='sales_1_prt_Spring', appendonly='false') 
                  (
                  SUBPARTITION everywhere VALUES('de', 'fr', 'us', NULL) WITH (tablename='sales_1_prt_Spring_2_prt_everywhere', appendonly='false')
                  )
          );
ALTER TABLE dw.sales 
SET SUBPARTITION TEMPLATE  
          (
          SUBPARTITION eu VALUES('de', 'fr') WITH (tablename='sales'), 
          DEFAULT SUBPARTITION rest  WITH (tablename='sales')
          )
;
ALTER TABLE dw.sales_1_prt_3_2_prt_rest SET SCHEMA public;
ALTER TABLE dw.sales OWNER TO six_admin;

CREATE TABLE dw.visits (
    year smallint,
    page text
)
WITH (appendonly='true') DISTRIBUTED RANDOMLY PARTITION BY RANGE(year) 
          (
          PARTITION old END (2024::smallint) WITH (tablename='visits_1_prt_old', appendonly='false'), 
          PARTITION y_1 START (2024::smallint) END (2025::smallint) EVERY (1) WITH (tablename='visits_1_prt_y_1', appendonly='true' ), 
          DEFAULT PARTITION later  WITH (tablename='visits_1_prt_later', appendonly='true' )
          );
CREATE EXTERNAL TABLE dw.visits_1_prt_old_external_partition__ (
    year smallint,
    page text
) LOCATION (
    'gpfdist://127.0.0.1:1/visits.csv'
) ON ALL
FORMAT 'csv' (delimiter ',' null '' escape '"' quote '"')
ENCODING 'UTF8';
ALTER TABLE dw.visits EXCHANGE PARTITION old WITH TABLE dw.visits_1_prt_old_external_partition__ WITHOUT VALIDATION; 
DROP TABLE dw.visits_1_prt_old_external_partition__; 
ALTER TABLE dw.visits OWNER TO six_admin;

CREATE EXTERNAL TABLE dw.ext_orders (
    id bigint,
    note text
) LOCATION (
    'gpfdist://127.0.0.1:1/orders*.txt',
    'gpfdist://127.0.0.1:1/late.txt'
) ON ALL
FORMAT 'text' (delimiter '|' null '' escape '\' header fill missing fields)
OPTIONS (
 )
ENCODING 'UTF8'
LOG ERRORS SEGMENT REJECT LIMIT 10 PERCENT;
ALTER EXTERNAL TABLE dw.ext_orders OWNER TO six_admin;
COMMENT ON EXTERNAL TABLE dw.ext_orders IS 'From the shops';

CREATE WRITABLE EXTERNAL TABLE dw.ext_archive (
    id bigint,
    note text
) LOCATION (
    'gpfdist://127.0.0.1:1/archive.csv'
)
FORMAT 'csv' (delimiter ',' null '' escape '"' quote '"' force quote note)
ENCODING 'UTF8' DISTRIBUTED BY (id);

CREATE EXTERNAL WEB TABLE dw.ext_rates (
    rate numeric
) LOCATION (
    'http://127.0.0.1:1/rates.csv'
) ON MASTER
FORMAT 'csv' (delimiter ',' null '' escape '"' quote '"' newline 'CRLF')
ENCODING 'LATIN1';

CREATE VIEW dw.summary AS
 SELECT c.name,
    MEDIAN((o.total)::double precision) AS typical,
    count(*) AS orders,
        CASE c.tier
            WHEN IS NOT DISTINCT FROM 'gold'::dw.tier THEN 'call'::text
            ELSE 'mail'::text
        END AS contact
   FROM (dw.orders o
     JOIN dw.customers c ON ((c.id = o.customer)))
  GROUP BY c.name, c.tier;
CREATE VIEW dw.running AS
 SELECT orders.id,
    sum((orders.total)::numeric) OVER (w) AS total
   FROM dw.orders
  WINDOW w AS (ORDER BY orders.id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW);
CREATE MATERIALIZED VIEW dw.by_customer AS
 SELECT orders.customer,
    dw.total_of((orders.total)::numeric) AS total
   FROM dw.orders
  GROUP BY orders.customer
  WITH NO DATA DISTRIBUTED BY (customer);

ALTER TABLE ONLY dw.customers ALTER COLUMN id SET DEFAULT nextval('dw.customers_id_seq'::regclass);

COPY dw.customers (id, name, tier) FROM stdin;
1	Ada	gold
2	Bo	basic
\.
SELECT pg_catalog.setval('dw.customers_id_seq', 2, true);
COPY dw.orders (id, customer, placed, total) FROM stdin;
1	1	2024-01-05	10.00
2	1	2024-02-05	30.00
3	2	2024-02-05	5.50
\.
COPY dw.sales (id, day, region, amount) FROM stdin;
1	2024-01-05	de	1
2	2024-02-05	us	2
3	2024-05-31	us	3
\.
COPY dw.visits (year, page) FROM stdin;
2024	/
2031	/next
\.

ALTER TABLE ONLY dw.sales
    ADD CONSTRAINT sales_pkey PRIMARY KEY (id, day, region);
CREATE INDEX sales_region ON dw.sales USING bitmap (region);
ALTER TABLE ONLY dw.customers
    ADD CONSTRAINT customers_pkey PRIMARY KEY (id);
CREATE INDEX orders_customer ON dw.orders USING bitmap (customer);
CREATE INDEX orders_placed ON dw.orders USING btree (placed) WITH (fillfactor='90');
ALTER TABLE dw.orders CLUSTER ON orders_placed;
REFRESH MATERIALIZED VIEW dw.by_customer;

REVOKE ALL ON SCHEMA dw FROM PUBLIC;
REVOKE ALL ON SCHEMA dw FROM six_admin;
GRANT ALL ON SCHEMA dw TO six_admin;
GRANT USAGE ON SCHEMA dw TO six_reader;
REVOKE ALL ON FUNCTION dw.load_orders(since date) FROM PUBLIC;
GRANT ALL ON FUNCTION dw.load_orders(since date) TO six_reader;
REVOKE ALL ON TABLE dw.orders FROM six_admin;
GRANT ALL ON TABLE dw.orders TO six_admin;
GRANT SELECT ON TABLE dw.sales TO six_reader;
GRANT SELECT ON TABLE dw.summary TO six_reader;
GRANT SELECT ON TABLE dw.ext_orders TO six_reader;
ALTER DEFAULT PRIVILEGES FOR ROLE six_admin IN SCHEMA dw REVOKE ALL ON TABLES  FROM PUBLIC;
ALTER DEFAULT PRIVILEGES FOR ROLE six_admin IN SCHEMA dw GRANT SELECT ON TABLES  TO six_reader;

-- The dump ends here.
select relname, relstorage, pg_get_table_distributedby(oid), relacl from pg_class where relnamespace = 'dw'::regnamespace and relowner = 'six_admin'::regrole and relkind in ('r', 'f') and not relispartition order by 1;
select reloid::regclass, urilocation, fmttype, rejectlimit, rejectlimittype, logerrors, writable from pg_exttable order by 1;
select rsqname, rsqcountlimit, rsqcostlimit, rsqignorecostlimit from pg_resqueue where rsqname ~ '^six' order by 1;
set role six_reader;
table dw.summary order by 1;
select dw.load_orders('2024-02-01');
reset role;
select day, dw.with_tax(total) from dw.daily;
table dw.running order by 1;
table dw.by_customer order by 1;
insert into dw.customers (name) values ('Cy') returning *;
select dw.array_accum(n order by n desc) from dw.customer_names() n;
alter table dw.sales add partition june start ('2024-06-01') end ('2024-07-01');
insert into dw.sales values (4, '2024-06-01', 'fr');
insert into dw.sales values (1, '2024-01-05', 'de');
select partitionschemaname, partitiontablename, partitionrank, relstorage, relowner::regrole
from pg_partitions join pg_class on relname = partitiontablename order by 2;
select * from dw.visits where year between 2024 and 2024;
set role six_reader;
select tableoid::regclass, * from dw.sales order by id;
select count(*) from dw.sales_1_prt_june_2_prt_eu;
reset role;
drop owned by six_admin, six_reader cascade;
drop role six_admin, six_reader;
drop resource queue six_nightly;
drop resource queue six_adhoc;
drop resource group six_reports;
