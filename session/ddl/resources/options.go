package resources

import (
	"math"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const (
	// defaultConcurrency is a new group's, as in Greenplum.
	defaultConcurrency = 20
	// unlimited is the value that lifts a limit.
	unlimited = "-1"
	// leastQueueMemory is Greenplum's too.
	leastQueueMemory = 10 << 20
)

// queueDefaults are the values to which WITHOUT resets a queue's options.
var queueDefaults = map[string]string{
	"active_statements": unlimited,
	"memory_limit":      unlimited,
	"max_cost":          unlimited,
	"min_cost":          "0",
	"cost_overcommit":   "false",
	"priority":          "medium",
}

func setOptions(e *object.Env, class *catalog.ResourceClass, options []parse.ResourceOption) {
	seen := map[string]bool{}
	for _, option := range options {
		if seen[option.Name] {
			panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options"))
		}
		seen[option.Name] = true
		if option.Reset {
			option.Value = queueDefaults[option.Name]
		}
		if class.IsGroup {
			setGroupOption(e, class, option)
		} else {
			setQueueOption(e, class, option)
		}
	}
}

func setQueueOption(e *object.Env, queue *catalog.ResourceClass, option parse.ResourceOption) {
	switch option.Name {
	case "active_statements":
		queue.Concurrency = concurrency(option, 1)
	case "memory_limit":
		queue.MemoryBytes = queueMemory(option)
	case "max_cost":
		queue.MaxCost = nil
		if option.Value != unlimited {
			queue.MaxCost = new(cost(option))
		}
	case "min_cost":
		queue.MinCost = cost(option)
	case "cost_overcommit":
		queue.CostOvercommit = pgerr.Must(types.Bool.Parse(nil, []byte(option.Value), e.Format())).Word != 0
	case "priority":
		queue.Weight = catalog.Priorities[strings.ToLower(option.Value)]
		if queue.Weight == 0 {
			panic(invalid(option).Hint("Valid values are MIN, LOW, MEDIUM, HIGH and MAX."))
		}
	default:
		panic(errUnknown(option))
	}
}

func setGroupOption(e *object.Env, group *catalog.ResourceClass, option parse.ResourceOption) {
	switch option.Name {
	case "concurrency":
		// At zero, superusers could not even look at the server.
		least := 0
		if group.OID == catalog.AdminGroup {
			least = 1
		}
		group.Concurrency = concurrency(option, least)
	case "cpu_rate_limit":
		group.Weight = integer(option, 1, 100)
	case "memory_limit":
		group.MemoryPercent = integer(option, 0, 100)
	case "memory_shared_quota", "memory_spill_ratio":
		integer(option, 0, 100) // for its check of the value
		e.Notice(pgerr.SuccessfulCompletion, "%s has no effect, as a group's statements share its memory by their needs", option.Name)
	case "memory_auditor":
		if !strings.EqualFold(option.Value, "vmtracker") {
			panic(pgerr.Unsupported("a MEMORY_AUDITOR other than vmtracker"))
		}
	default:
		setGreenplum7Option(e, group, option)
	}
}

// setGreenplum7Option takes the options with which its dumps write every group. Those that gpgo lacks must limit nothing.
func setGreenplum7Option(e *object.Env, group *catalog.ResourceClass, option parse.ResourceOption) {
	switch option.Name {
	case "cpu_max_percent":
		group.Weight = 100
		if option.Value != unlimited {
			group.Weight = integer(option, 1, 100)
		}
	case "cpu_weight":
		const usual = 100
		if integer(option, 1, 500) != usual {
			e.Notice(pgerr.SuccessfulCompletion, "cpu_weight has no effect, as groups share the processors by cpu_max_percent")
		}
	case "min_cost":
		if cost(option) > 0 {
			e.Notice(pgerr.SuccessfulCompletion, "min_cost has no effect, as a group counts all its transactions")
		}
	case "cpuset", "io_limit", "memory_quota":
		if option.Value != unlimited {
			panic(pgerr.Unsupported("%s", strings.ToUpper(option.Name)).Hint("Use CPU_RATE_LIMIT, and MEMORY_LIMIT as a percentage."))
		}
	default:
		panic(errUnknown(option))
	}
}

func concurrency(option parse.ResourceOption, least int) *int {
	if option.Value == unlimited {
		return nil
	}
	return new(integer(option, least, math.MaxInt32))
}

func integer(option parse.ResourceOption, least, most int) int {
	n, err := strconv.Atoi(option.Value)
	if err != nil || n < least || n > most {
		panic(invalid(option).Detail("It must be a whole number from %d to %d.", least, most))
	}
	return n
}

func cost(option parse.ResourceOption) float64 {
	n, err := strconv.ParseFloat(option.Value, 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		panic(invalid(option))
	}
	return n
}

func queueMemory(option parse.ResourceOption) int64 {
	if option.Value == unlimited {
		return 0
	}
	bytes, ok := settings.ParseKilobytes(option.Value)
	if !ok || bytes < leastQueueMemory {
		panic(invalid(option).Hint("Give a size of at least '10MB'."))
	}
	return bytes
}

func invalid(option parse.ResourceOption) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for option "%s": "%s"`, option.Name, option.Value)
}

func errUnknown(option parse.ResourceOption) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, `option "%s" not recognized`, option.Name)
}
