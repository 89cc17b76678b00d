# Has Prometheus's exporter scrape the database once, with its default queries.
set -eu
psql -Xq -c 'create table t as select generate_series(1, 1234) i' -c 'select pg_stat_force_next_flush()' >/dev/null
address=127.0.0.1:$(/usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
DATA_SOURCE_NAME="host=$PGHOST port=$PGPORT user=$PGUSER dbname=$PGDATABASE sslmode=disable" \
	prometheus-postgres-exporter --web.listen-address "$address" 2>"$SCRATCH/log" &
trap "kill $!" EXIT
curl --silent --fail --noproxy '*' --retry 20 --retry-connrefused --retry-delay 1 "http://$address/metrics" >"$SCRATCH/metrics"

if grep -i 'error\|err=' "$SCRATCH/log"; then
	exit 1
fi
for metric in '^pg_up 1' '^pg_exporter_last_scrape_error 0' "^pg_stat_database_xact_commit{.*$PGDATABASE.*} [1-9]" \
	"^pg_stat_database_tup_inserted{.*$PGDATABASE.*} 12[0-9][0-9]" '^pg_stat_activity_count{.*state="active"} 1' \
	'^pg_locks_count' '^pg_settings_max_connections' "^pg_database_size_bytes{.*$PGDATABASE"; do
	grep -q "$metric" "$SCRATCH/metrics" || {
		echo "no metric matches $metric"
		exit 1
	}
done
