-- requires: gpgo
-- What would change an answer, a limit or a privilege in PostgreSQL or Greenplum, and cannot here, is refused.
\set VERBOSITY sqlstate
SET lc_time = 'de_DE.UTF-8';
SET lc_numeric = 'fr_FR';
SET lc_monetary = 'en_US.UTF-8';
SET timezone_abbreviations = 'Australia';
SET backslash_quote = off;
SET max_stack_depth = '100kB';
SET gp_workfile_limit_per_query = '1GB';
SET gp_select_invisible = on;
SET gp_role = utility;
SELECT json_array(SELECT '{}' FORMAT JSON);
-- What dumps, drivers and scripts usually set is accepted.
SET lc_messages = 'en_US.UTF-8';
SET lc_time = 'en_US.UTF-8';
SET lc_monetary = 'C';
SET default_table_access_method = ao_column;
SET gp_workfile_limit_per_query = 0;
SET gp_autostats_mode = none;
SET gp_create_table_random_default_distribution = on;
CREATE TABLE unkeyed (a int);
CREATE TABLE keyed (a int PRIMARY KEY);
SELECT pg_get_table_distributedby('unkeyed'::regclass) AS unkeyed, pg_get_table_distributedby('keyed'::regclass) AS keyed;
