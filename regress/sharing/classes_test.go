package sharing

import (
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

const (
	oneAtATime = `create resource queue q with (active_statements = 1); create role etl resource queue q;
		create table t as select 1 as n; grant all on t to etl`
	queueStatus = "select rsqholders || ' ' || rsqwaiters from gp_toolkit.gp_resqueue_status where rsqname = 'q'"
	groupStatus = "select num_running || ' ' || num_queueing from gp_toolkit.gp_resgroup_status where rsgname = 'g'"
	forever     = "select pg_sleep(3600)"
)

func TestAQueueHoldsBackOnlyItsOwnRoles(t *testing.T) {
	admin := start(t, oneAtATime+"; create role other; create role boss superuser resource queue q")
	first, second := admin.as("etl"), admin.as("etl")
	running := first.begin(forever)
	admin.await(queueStatus, "1 0")

	second.expectFailure("set statement_timeout = 20; select * from t", "57014")
	second.expectFailure("set lock_timeout = 20; select * from t", "55P03")
	queued := second.begin("select * from t")
	admin.awaitEvent(second, "ResourceQueue")
	admin.expect(queueStatus, "1 1")
	admin.as("other").expect("select 1", "1")
	admin.as("boss").expect("select 1", "1")

	admin.cancel(second)
	admin.expectCode(<-queued, "57014")
	queued = second.begin("select * from t")
	admin.await(queueStatus, "1 1")
	admin.cancel(first)
	admin.expectCode(<-running, "57014")
	rig.Must(t, <-queued)
	admin.await(queueStatus, "0 0")
}

func TestAlteredLimitsReachThoseWhoWait(t *testing.T) {
	admin := start(t, oneAtATime)
	first, second := admin.as("etl"), admin.as("etl")
	running := first.begin(forever)
	admin.await(queueStatus, "1 0")
	queued := second.begin("select * from t")
	admin.await(queueStatus, "1 1")
	admin.do("alter resource queue q with (active_statements = 2)")
	rig.Must(t, <-queued)

	admin.do("alter resource queue q with (active_statements = 1, min_cost = 1000, max_cost = 100000)")
	second.expect("select * from t", "1")
	second.expectFailure("select count(*) from generate_series(1, 1e5::int) a, generate_series(1, 1e5::int) b where a <> b", "53000")
	admin.cancel(first)
	admin.expectCode(<-running, "57014")
}

func TestWaitsForASlotAndALockDoNotDeadlock(t *testing.T) {
	admin := start(t, oneAtATime)
	holder, waiter := admin.as("etl"), admin.as("etl")
	holder.do("begin; update t set n = n + 1")
	blocked := waiter.begin("update t set n = n * 10")
	admin.awaitEvent(waiter, "transactionid")
	holder.do("update t set n = n + 1; commit")
	rig.Must(t, <-blocked)
	admin.expect("select n from t", "30")
}

func TestOpenCursorsHoldNoSlot(t *testing.T) {
	admin := start(t, oneAtATime)
	reader := admin.as("etl")
	reader.do(`begin; declare a cursor for select generate_series(1, 1000000); fetch 1 from a;
		declare b cursor for select generate_series(1, 1000000); fetch 1 from b`)
	admin.as("etl").expect("select n from t", "1")
	reader.expect("fetch 1 from a", "2")
}

func TestAGroupCountsTransactionsAndNeverHoldsUpTheirEnd(t *testing.T) {
	admin := start(t, `create resource group g with (cpu_rate_limit = 20, concurrency = 1);
		create role etl resource group g; create table t (n int); grant all on t to etl;
		create incremental materialized view total as select sum(n) from t`)
	first, second := admin.as("etl"), admin.as("etl")
	first.do("begin; insert into t values (1)")
	queued := second.begin("insert into t values (2)")
	admin.awaitEvent(second, "ResourceGroup")
	admin.expect(groupStatus, "1 1")
	admin.expect("select count(*) from pg_stat_activity where rsgname = 'g'", "2")
	first.do("insert into t values (4); commit")
	rig.Must(t, <-queued)
	admin.expect("table total", "7")
	admin.await("select num_executed || ' ' || num_queued from gp_toolkit.gp_resgroup_status where rsgname = 'g'", "2 1")
}

func TestAClassBoundsItsMemory(t *testing.T) {
	admin := start(t, "create resource group g with (cpu_rate_limit = 20, memory_limit = 10); create role small resource group g")
	const spills = `explain (analyze, format json) select count(*) from (select from generate_series(1, 30000) i group by md5(i::text)) s`
	spilled := func(s session) bool {
		plan, err := s.value(spills)
		rig.Must(t, err)
		return containsSpill(plan)
	}
	if spilled(admin) || !spilled(admin.as("small")) {
		t.Error("only the role in the small group should spill")
	}
}
