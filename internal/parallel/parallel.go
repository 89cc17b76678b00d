// Package parallel spreads a step that one goroutine would do alone, while the
// rest of its statement waits, over the idle processors.
//
// Tasks must not wait for anything, so they are no part of any deadlock.
//
// This package is part of the engine's inside and has no stable API.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Grain is the number of rows that pays for waking a goroutine.
const Grain = 1 << 15

// For runs task for each number below tasks, which together work on so many rows.
// A task's panic is raised again on the caller's goroutine, where it fails one statement.
func For(tasks, rows int, task func(i int)) {
	goroutines := min(tasks, rows/Grain, runtime.GOMAXPROCS(0))
	if goroutines < 2 {
		for i := range tasks {
			task(i)
		}
		return
	}
	var taken atomic.Int64
	var failure atomic.Pointer[string]
	work := func() {
		defer func() {
			if r := recover(); r != nil {
				failure.Store(new(fmt.Sprintf("%v\n%s", r, debug.Stack())))
			}
		}()
		for i := int(taken.Add(1)) - 1; i < tasks; i = int(taken.Add(1)) - 1 {
			task(i)
		}
	}
	var helpers sync.WaitGroup
	for range goroutines - 1 {
		helpers.Go(work)
	}
	work()
	if helpers.Wait(); failure.Load() != nil {
		panic(*failure.Load())
	}
}

// Ranges runs task for ranges that together cover the rows.
func Ranges(rows int, task func(from, to int)) {
	For((rows+Grain-1)/Grain, rows, func(i int) { task(i*Grain, min((i+1)*Grain, rows)) })
}
