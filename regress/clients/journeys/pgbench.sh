set -eu
pgbench --initialize --quiet --init-steps dtGvpf
pgbench --initialize --quiet
for mode in simple extended prepared; do
	for script in select-only simple-update tpcb-like; do
		pgbench --client 4 --transactions 25 --protocol $mode --builtin $script | grep -q 'processed: 100/100'
	done
done
pgbench --client 4 --transactions 25 --connect --no-vacuum >/dev/null
psql -XAt -c 'select (select sum(bbalance) from pgbench_branches) = (select sum(tbalance) from pgbench_tellers)' | grep -qx t
