package system

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/gpgo/gpgo/sql/catalog"
)

func init() {
	definitionRows["pg_resqueue"] = func(l *lister) {
		for _, q := range l.scope.Catalog.ResourceClasses(false) {
			l.add(row{
				"oid":                q.OID,
				"rsqname":            q.Name,
				"rsqcountlimit":      float64(concurrencyOf(q)),
				"rsqcostlimit":       maxCostOf(q),
				"rsqovercommit":      q.CostOvercommit,
				"rsqignorecostlimit": q.MinCost,
			})
		}
	}
	definitionRows["pg_resqueue_attributes"] = (*lister).queueAttributes
	definitionRows["pg_resgroup"] = func(l *lister) {
		for _, g := range l.scope.Catalog.ResourceClasses(true) {
			l.add(row{"oid": g.OID, "rsgname": g.Name})
		}
	}
	definitionRows["gp_resgroup_config"] = (*lister).groupConfig
	liveRows["gp_resqueue_status"] = (*lister).queueStatus
	liveRows["gp_resgroup_status"] = (*lister).groupStatus
}

// concurrencyOf and maxCostOf return -1 for no limit.
func concurrencyOf(c *catalog.ResourceClass) int { return *cmp.Or(c.Concurrency, new(-1)) }
func maxCostOf(c *catalog.ResourceClass) float64 { return *cmp.Or(c.MaxCost, new(-1.0)) }

func (l *lister) queueAttributes() {
	for _, q := range l.scope.Catalog.ResourceClasses(false) {
		priority := ""
		for name, weight := range catalog.Priorities {
			if weight == q.Weight {
				priority = name
			}
		}
		attributes := [][2]string{
			{"active_statements", strconv.Itoa(concurrencyOf(q))},
			{"max_cost", fmt.Sprint(maxCostOf(q))},
			{"min_cost", fmt.Sprint(q.MinCost)},
			{"cost_overcommit", pick(q.CostOvercommit, "1", "0")},
			{"priority", priority},
			{"memory_limit", pick(q.MemoryBytes == 0, "-1", fmt.Sprint(q.MemoryBytes>>10, "kB"))},
		}
		for i, attribute := range attributes {
			l.add(row{"rsqname": q.Name, "resname": attribute[0], "ressetting": attribute[1], "restypid": i + 1})
		}
	}
}

func (l *lister) groupConfig() {
	for _, g := range l.scope.Catalog.ResourceClasses(true) {
		l.add(row{
			"groupid":             g.OID,
			"groupname":           g.Name,
			"concurrency":         strconv.Itoa(concurrencyOf(g)),
			"cpu_rate_limit":      strconv.Itoa(g.Weight),
			"memory_limit":        strconv.Itoa(g.MemoryPercent),
			"memory_shared_quota": "100",
			"memory_spill_ratio":  "0",
			"memory_auditor":      "vmtracker",
			"cpuset":              "-1",
		})
	}
}

func (l *lister) queueStatus() {
	for _, q := range l.scope.Catalog.ResourceClasses(false) {
		status := l.Guard().ResourceStatus(q)
		l.add(row{
			"queueid":        q.OID,
			"rsqname":        q.Name,
			"rsqcountlimit":  concurrencyOf(q),
			"rsqcountvalue":  status.Running,
			"rsqcostlimit":   maxCostOf(q),
			"rsqcostvalue":   status.Cost,
			"rsqmemorylimit": pick(q.MemoryBytes == 0, -1, float64(q.MemoryBytes)),
			"rsqmemoryvalue": float64(status.Memory),
			"rsqwaiters":     status.Waiting,
			"rsqholders":     status.Running,
		})
	}
}

// groupStatus gives memory in megabytes under the coordinator's number, as all segments share it.
// Processor time is not measured by group, so cpu_usage is NULL.
func (l *lister) groupStatus() {
	for _, g := range l.scope.Catalog.ResourceClasses(true) {
		status := l.Guard().ResourceStatus(g)
		available := max(status.MemoryLimit-status.Memory, 0)
		l.add(row{
			"rsgname":              g.Name,
			"groupid":              g.OID,
			"num_running":          status.Running,
			"num_queueing":         status.Waiting,
			"num_queued":           status.Queued,
			"num_executed":         status.Executed,
			"total_queue_duration": status.QueueTime,
			"memory_usage":         fmt.Sprintf(`{"-1":{"used":%d, "available":%d}}`, status.Memory>>20, available>>20),
		})
	}
}
