package timeslice

import (
	"testing"
	"time"
)

// asked gives way for one round, and counts how often it is asked.
type asked struct{ times int }

func (a *asked) Rounds(time.Time) float64 {
	a.times++
	return 1
}

func TestGoroutinesShareTheirStatementsFirstSlice(t *testing.T) {
	var policy asked
	young := NewTimer(&policy, time.Now().Add(time.Hour))
	young.Check()
	if policy.times != 0 {
		t.Error("a goroutine gave way within its statement's first slice")
	}
	late := NewTimer(&policy, time.Now().Add(-2*firstSlice))
	late.Check()
	if policy.times == 0 {
		t.Error("a goroutine that started late had a first slice of its own")
	}
}

func TestFollowersGiveWayOnlyWhileStatementsDo(t *testing.T) {
	statement := NewTimer(new(asked), time.Time{})
	before := time.Now()
	statement.Check()
	after := time.Now()
	if got := (following{}).Rounds(before); got != 1 {
		t.Errorf("beside a statement that gives way, a follower sits out %v rounds", got)
	}
	if got := (following{}).Rounds(after.Add(lull)); got != 0 {
		t.Errorf("after a lull, a follower sits out %v rounds", got)
	}

	last := lastGivenWay.Load()
	follower := Timer{policy: following{}}
	follower.Check()
	if lastGivenWay.Load() != last {
		t.Error("a follower kept other followers giving way")
	}
}
