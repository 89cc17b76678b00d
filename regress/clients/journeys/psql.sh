set -eu
sql() { psql -XAtq -v ON_ERROR_STOP=1 "$@"; }
shows() { sql -P tuples_only=off -c "$1" >"$SCRATCH/out" && grep -qF -- "$2" "$SCRATCH/out" || { echo "$1 does not show $2:" && cat "$SCRATCH/out" && exit 1; }; }
pg_isready
sql -f schema.sql
shows '\d' 'public|counted|materialized view'
shows '\d child' 'FOREIGN KEY (parent_id) REFERENCES "App".parent(id) ON DELETE CASCADE'
shows '\d+ child' 'btree (lower(c::text), parent_id DESC) WHERE parent_id > 0'
shows '\d child' 'guarded BEFORE INSERT OR UPDATE OF c ON child FOR EACH ROW WHEN (new.c <> '
shows '\d child' 'Triggers firing on replica only'
shows '\d "App".parent' 'price|numeric(10,2)'
shows '\d+ renamed' 'FROM joined'
shows '\d numbers' 'bigint|5|1'
shows '\d child_pkey' 'primary key, btree'
shows '\dt+' 'the children'
shows '\dT+ "App".*' 'sad'
shows '\df+ "App".*' 'a integer, b integer DEFAULT 1'
shows '\sf "App".inc' 'select a + b'
shows '\dD' 'CHECK (VALUE > 0)'
shows '\dp child' '=r/postgres'
shows '\dn+' 'App|postgres'
shows '\du' 'Superuser'
shows '\l+' "$PGDATABASE"
for command in di ds dv dm dE da db dc dC dd ddp dF dg dL do dO dP drds drg dRp dRs dx dX dy dconfig; do sql -c "\\$command" >/dev/null; done

sql <<END | tr '\n' ' ' | grep -qxF 'a|integer n|bigint 5000 1 2 3 1 '
select 1 as a, 2::int8 as n \gdesc
\copy child (parent_id, c) to '$SCRATCH/rows.csv' csv header
create table copied (parent_id int, c text);
\copy copied from '$SCRATCH/rows.csv' csv header
select count(*) from copied;
\set FETCH_COUNT 2
select generate_series(1, 3);
\set ON_ERROR_ROLLBACK on
\set ON_ERROR_STOP off
begin;
select 1 / 0;
select 1;
commit;
END

# Ctrl-C cancels the statement.
timeout --signal INT 1 psql -X -c 'select pg_sleep(60)' 2>&1 | grep -q 'canceling statement due to user request'
