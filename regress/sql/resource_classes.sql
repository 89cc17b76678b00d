-- requires: gpgo
-- Greenplum's resource queues and groups.
CREATE RESOURCE QUEUE nightly WITH (ACTIVE_STATEMENTS=3, MEMORY_LIMIT='2GB', PRIORITY=LOW);
CREATE RESOURCE QUEUE costly COST THRESHOLD 3000.5 OVERCOMMIT IGNORE THRESHOLD 10;
CREATE RESOURCE GROUP reports WITH (CPU_RATE_LIMIT=20, MEMORY_LIMIT=25, CONCURRENCY=5);
CREATE ROLE resource_etl NOLOGIN RESOURCE QUEUE nightly RESOURCE GROUP reports;
SELECT rsqname, rsqcountlimit, rsqcostlimit, rsqovercommit, rsqignorecostlimit FROM pg_resqueue ORDER BY 1;
SELECT rolname, rsqname, rsgname FROM pg_roles r JOIN pg_resqueue q ON q.oid = rolresqueue JOIN pg_resgroup g ON g.oid = rolresgroup
WHERE rolname IN ('postgres', 'resource_etl') ORDER BY 1;

ALTER RESOURCE QUEUE nightly WITH (ACTIVE_STATEMENTS=5) WITHOUT (PRIORITY);
ALTER RESOURCE GROUP reports SET CONCURRENCY 10;
SELECT resname, ressetting FROM pg_resqueue_attributes WHERE rsqname = 'nightly' ORDER BY restypid;
SELECT groupname, concurrency, cpu_rate_limit, memory_limit FROM gp_toolkit.gp_resgroup_config ORDER BY 1;
SELECT rsqcountlimit, rsqcountvalue, rsqwaiters FROM gp_toolkit.gp_resqueue_status WHERE rsqname = 'nightly';

-- They are transactional, the built-in ones too.
BEGIN;
ALTER RESOURCE GROUP default_group SET CPU_RATE_LIMIT 5;
DROP RESOURCE QUEUE costly;
SELECT cpu_rate_limit FROM gp_toolkit.gp_resgroup_config WHERE groupname = 'default_group';
ROLLBACK;
SELECT cpu_rate_limit FROM gp_toolkit.gp_resgroup_config WHERE groupname = 'default_group';

CREATE RESOURCE QUEUE nightly WITH (ACTIVE_STATEMENTS=1);
CREATE RESOURCE QUEUE bad WITH (PRIORITY=LOW);
CREATE RESOURCE QUEUE bad WITH (ACTIVE_STATEMENTS=0);
CREATE RESOURCE QUEUE bad WITH (ACTIVE_STATEMENTS=1, PRIORITY=urgent);
CREATE RESOURCE QUEUE bad WITH (ACTIVE_STATEMENTS=1, SPEED=2);
CREATE RESOURCE QUEUE bad WITH (ACTIVE_STATEMENTS);
CREATE RESOURCE GROUP bad WITH (CONCURRENCY=1);
CREATE RESOURCE GROUP bad WITH (CPUSET='1');
ALTER RESOURCE GROUP admin_group SET CONCURRENCY 0;
ALTER ROLE resource_etl RESOURCE GROUP admin_group;
ALTER ROLE resource_etl RESOURCE QUEUE missing;
DROP RESOURCE QUEUE nightly;
DROP RESOURCE QUEUE pg_default;

-- A role cannot lift its own limits, not even beside a new password.
SET ROLE resource_etl;
ALTER ROLE resource_etl PASSWORD 'x' RESOURCE QUEUE NONE;
ALTER RESOURCE QUEUE nightly WITH (ACTIVE_STATEMENTS=100);
RESET ROLE;

ALTER ROLE resource_etl RESOURCE QUEUE NONE RESOURCE GROUP NONE;
DROP RESOURCE QUEUE nightly;
DROP RESOURCE QUEUE costly;
DROP RESOURCE GROUP reports;
DROP ROLE resource_etl;
