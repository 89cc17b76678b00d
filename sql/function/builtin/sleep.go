package builtin

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	register("Dates and times",
		fn("pg_sleep", "Waits for some seconds.", "pg_sleep(0)", "", kernel.F2("float8 -> void", sleep, volatile)),
		fn("pg_sleep_for", "Waits for an interval.", "pg_sleep_for('1 ms')", "", kernel.F2("interval -> void", func(r *row, v interval) int64 {
			days, clock := v.Length()
			return sleep(r, float64(days)*86400+float64(clock)/datetime.Second)
		}, volatile)),
		fn("pg_sleep_until", "Waits until an instant.", "pg_sleep_until(now())", "", kernel.F2("timestamptz -> void", func(r *row, ts int64) int64 {
			return sleep(r, (float64(ts)-float64(datetime.FromTime(time.Now())))/datetime.Second)
		}, volatile)),
	)
}

func sleep(r *row, seconds float64) int64 {
	if env, ok := r.Env.(function.SleepEnv); ok {
		defer env.Sleeping()()
	}
	select {
	case <-time.After(time.Duration(min(max(seconds, 0), 1e9) * float64(time.Second))):
		return 0
	case <-r.Ctx.Done():
		panic(pgerr.From(context.Cause(r.Ctx)))
	}
}
