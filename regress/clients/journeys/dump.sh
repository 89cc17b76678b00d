# Dumps the current database in every format, restores it into $1, and compares the two.
# $2 and $3 say whether each of them is gpgo or postgres.
set -eu
to=$1
sql() { psql -XAtq -v ON_ERROR_STOP=1 "$@"; }
describe() {
	sql "$@" -c '\d child' -c '\d "App".parent' -c '\dp child' -c '\dD' -c '\df "App".*' -c 'select pg_get_triggerdef(oid), tgenabled, obj_description(oid) from pg_trigger where not tgisinternal order by 1' \
		-c '\d secrets' -c '\da "App".*' -c 'table longest_title' -c 'table counted' -c 'table renamed' \
		-c 'select * from "App".parent order by id' -c 'select md5(string_agg(c::text, $$$$ order by id)) from child c' \
		-c 'select count(*), count(c) from joined' -c 'select sequencename, last_value from pg_sequences order by 1' -c "$policies"
}
sql -f schema.sql
policies='select 1'
case $2-$3 in
gpgo-gpgo)
	sql -c 'alter table child set distributed by (c, parent_id)' -c 'alter table "App".parent set distributed replicated'
	sql -f gpgo_objects.sql
	policies="select relname, reloptions, relacl from pg_class where relnamespace <> 11 order by 1; table fares order by 1, 2; table busiest order by 1; table recent order by 1;
		select partitiontablename, partitionname, partitionrank, regexp_replace(partitionboundary, ' EVERY [(].*?[)]', '') from pg_partitions order by 1;
		 select * from pg_partition_templates order by partitionname; select tableoid::regclass, * from visits order by id;
		select * from tree order by 1; select conname, pg_get_constraintdef(oid) from pg_constraint order by 1;
		select description from pg_description order by 1; select pg_get_expr(adbin, adrelid) from pg_attrdef order by 1"
	;;
gpgo-postgres) options='-c gpgo.portable_dump=on' ;;
esac
dump() { PGOPTIONS=${options:-} pg_dump "$@"; }
describe >"$SCRATCH/want"
same() { describe "$to" | diff "$SCRATCH/want" -; }

PGTZ=America/Lima dump | sql "$to" >/dev/null
same
# --clean drops a partition's share of a key on its own, which PostgreSQL refuses too.
if [ "$2-$3" = gpgo-gpgo ]; then
	unkey='alter table visits drop constraint visits_pkey'
	sql -c "$unkey"
	sql "$to" -c "$unkey"
	describe >"$SCRATCH/want"
fi
dump --clean --if-exists --column-inserts --rows-per-insert 1000 | sql "$to" >/dev/null
same
for format in custom tar; do
	dump --format $format | pg_restore --exit-on-error --clean --single-transaction --dbname "$to"
	same
done
dump --format directory --jobs 2 --file "$SCRATCH/dump"
pg_restore --exit-on-error --clean --if-exists --jobs 2 --dbname "$to" "$SCRATCH/dump"
same
# Rows alone, past the triggers and foreign keys that are there already.
sql "$to" -c 'truncate child, "App".parent'
dump --format custom --table child --table '"App".parent' --data-only | pg_restore --exit-on-error --data-only --disable-triggers --dbname "$to"
sql "$to" -c 'alter table child enable replica trigger summed' # which that has enabled for all, as it does in PostgreSQL
same
