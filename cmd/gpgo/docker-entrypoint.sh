#!/bin/bash
# Starts gpgo in its image, with the variables of PostgreSQL's. docs/server.md lists them.
set -euo pipefail

fail() {
	echo "gpgo: $1" >&2
	exit 1
}

# setting NAME DEFAULT prints a variable, or the file that NAME_FILE names.
setting() {
	local name=$1 file=${1}_FILE
	if [ -z "${!file:-}" ]; then
		printf %s "${!name:-$2}"
	elif [ -n "${!name:-}" ]; then
		fail "set $name or $file, not both"
	else
		tr -d '\r' <"${!file}"
	fi
}

# quoted MARK TEXT prints an SQL name or string.
quoted() { printf %s "$1${2//"$1"/$1$1}$1"; }

sql() { gpgo sql --quiet --set ON_ERROR_STOP=1 "$@"; }

create_role_and_database() {
	local role
	role=$(quoted '"' "$POSTGRES_USER")
	{
		[ "$POSTGRES_USER" = postgres ] || echo "CREATE ROLE $role SUPERUSER LOGIN;"
		[ "$POSTGRES_DB" = postgres ] || echo "CREATE DATABASE $(quoted '"' "$POSTGRES_DB") OWNER $role;"
		echo "ALTER ROLE $role PASSWORD $(quoted "'" "$POSTGRES_PASSWORD");"
	} | PGUSER=postgres PGDATABASE=postgres sql
}

run_scripts() {
	export PGUSER=$POSTGRES_USER PGDATABASE=$POSTGRES_DB PGPASSWORD=$POSTGRES_PASSWORD
	shopt -s nullglob
	for script in "${GPGO_INIT_DIR:-/docker-entrypoint-initdb.d}"/*; do
		case $script in
		*.sql) sql --file "$script" ;;
		*.sql.gz) gunzip --stdout "$script" | sql ;;
		*.sh) if [ -x "$script" ]; then "$script"; else bash -e "$script"; fi ;;
		*) echo "gpgo: $script is not run, since it is no .sql, .sql.gz or .sh file" >&2 ;;
		esac
	done
}

# initialize fills a new data directory through a server that only this container can reach.
initialize() (
	[ "${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}" = scram-sha-256 ] || fail "POSTGRES_HOST_AUTH_METHOD can only be scram-sha-256"
	[ -z "${POSTGRES_INITDB_ARGS:-}${POSTGRES_INITDB_WALDIR:-}" ] || fail "POSTGRES_INITDB_ARGS and POSTGRES_INITDB_WALDIR are not supported"
	POSTGRES_USER=$(setting POSTGRES_USER postgres)
	POSTGRES_DB=$(setting POSTGRES_DB "$POSTGRES_USER")
	POSTGRES_PASSWORD=$(setting POSTGRES_PASSWORD "")
	[ -n "$POSTGRES_PASSWORD" ] || fail "set POSTGRES_PASSWORD to the password of the superuser $POSTGRES_USER"
	export POSTGRES_USER POSTGRES_DB POSTGRES_PASSWORD PGHOST=127.0.0.1 PGPORT=$port
	unset GPGO_DATA GPGO_PASSWORD GPGO_PASSWORD_FILE GPGO_HTTP GPGO_METRICS

	gpgo serve --data "$data" --port "$port" --listen "$PGHOST" >/dev/null &
	server=$!
	trap 'kill $server 2>/dev/null && wait $server' EXIT
	until PGUSER=postgres PGDATABASE=postgres sql --command SELECT &>/dev/null; do
		kill -0 $server 2>/dev/null || exit 1
		sleep 0.1
	done
	touch "$unfinished"
	create_role_and_database
	run_scripts
	rm "$unfinished"
)

case ${1:-serve} in
serve) shift $(($# > 0)) ;;
-*) ;;
*) exec "$@" ;;
esac

data=${GPGO_DATA:-$PGDATA}
port=${GPGO_PORT:-${PGPORT:-5432}}
unfinished=$data/UNFINISHED
[ ! -e "$unfinished" ] || fail "the first start on $data did not finish: empty it to start again, or remove $unfinished to serve it as it is"
if [ ! -e "$data/FORMAT" ]; then
	initialize
fi
exec gpgo serve --data "$data" --port "$port" "$@"
