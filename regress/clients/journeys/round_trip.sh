# Takes application.sql from the current database, which is PostgreSQL's, through gpgo's at $1 to PostgreSQL's at $2.
set -eu
gpgo=$1 back=$2
sql() { psql -XAtq -v ON_ERROR_STOP=1 "$@"; }
# Every table's, partition's and view's rows, and what the routines make of them.
rows() {
	sql "$@" <<-'END'
		select format('select %L, t::text collate "C" from %s t order by 2', oid::regclass, oid::regclass)
		from pg_class where relnamespace = 'shop'::regnamespace and relkind in ('r', 'p', 'v', 'm') order by relname \gexec
		select sequencename, last_value from pg_sequences order by 1;
		select * from shop.best('2024-03-01', 'no', 'se') order by 1;
		select shop.product_of(price), shop.first_of(array_agg(title order by id)) from shop.product;
		select name from shop.customer order by name;
		select family from shop.customer order by family;
		select password = ext.crypt('secret', password) from shop.customer where login = 'ANN' and email = 'ann@example.COM';
	END
}
# PostgreSQL 17, whose catalogs gpgo has, gives NOT NULL constraints no names.
schema() { pg_dump --schema-only --restrict-key same "$@" | sed -E 's/CONSTRAINT \w+_not_null //'; }

sql -f application.sql >/dev/null
rows >"$SCRATCH/rows"
schema >"$SCRATCH/schema"

pg_dump | sql "$gpgo" >/dev/null
rows "$gpgo" | diff "$SCRATCH/rows" -
PGOPTIONS='-c gpgo.portable_dump=on' pg_dump "$gpgo" | sql "$back" >/dev/null
rows "$back" | diff "$SCRATCH/rows" -
schema "$back" | diff "$SCRATCH/schema" -
