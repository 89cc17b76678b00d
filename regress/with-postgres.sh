#!/bin/sh
# Runs a command beside a scratch PostgreSQL, whose address is in GPGO_TEST_POSTGRES.
# PostgreSQL's programs come from PG_BIN, or else from conda-forge by micromamba: version 18, or PG_VERSION.
set -eu

if [ -z "${PG_BIN:-}" ]; then
	version=${PG_VERSION:-18}
	PG_BIN=${TMPDIR:-/tmp}/gpgo-postgresql-$version-$(id -u)/bin
	if [ ! -x "$PG_BIN/initdb" ]; then
		command -v micromamba >/dev/null || {
			echo "set PG_BIN to the directory of PostgreSQL 18's programs, or install micromamba" >&2
			exit 1
		}
		micromamba create --yes --quiet --prefix "${PG_BIN%/bin}" --channel conda-forge "postgresql=$version"
	fi
fi

dir=$(mktemp -d)
owner=
if [ "$(id -u)" = 0 ]; then # PostgreSQL refuses to run as root
	chown nobody "$dir"
	owner="runuser -u nobody --"
fi
pg() (program=$1 && shift && cd "$dir" && $owner "$PG_BIN/$program" --pgdata "$dir/data" "$@" >/dev/null)
trap 'pg pg_ctl stop --mode immediate || true; rm -rf "$dir"' EXIT

pg initdb --username postgres --auth trust --encoding UTF8 --locale C --no-sync
port=$((20000 + $$ % 10000)) # JDBC cannot use a Unix socket
pg pg_ctl start --log "$dir/log" --options "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories=$dir -c fsync=off -c timezone=UTC"
PG_BIN=$PG_BIN GPGO_TEST_POSTGRES="host=127.0.0.1 port=$port user=postgres" "$@"
