package plan

import "github.com/gpgo/gpgo/sql/pgerr"

// Check proves that a plan's motions cannot deadlock.
//
// A motion's queues are bounded, so a sender can be stuck on one receiver while
// another waits for it. That is harmless unless a slice reads two motions at once.
// Say a join reads a row of motion A, and only then builds its table from motion B:
//
//	the join on segment 0 still waits for A's sender,
//	which waits for room at the join on segment 1,
//	which has moved on and waits for B's sender,
//	which waits for room at the join on segment 0.
//
// The planner therefore has a job read all of B first. Check walks the plan depth
// first, and holds it to three rules:
//
//   - Jobs do not wait for each other in a cycle.
//   - The segments of a slice drain its motions one at a time, in one order. So
//     outside a job there is no motion in a join's inner side, nor in anything that
//     is rerun: a SubPlan, a dependent join's inner side or a recursive term.
//   - An order-preserving Gather, which waits for one particular sender, reads
//     only from senders that have finished receiving.
//
// A call of a user's function needs no rule. Its statements are plans of their own, checked
// in their turn, which share no motion with this one: to its goroutine it is only slow.
func (p *Plan) Check() error {
	c := checker{plan: p, state: map[Node]visit{}}
	for _, root := range p.Roots() {
		if err := c.check(root); err != nil {
			return err
		}
	}
	return nil
}

type visit uint8

const (
	unseen visit = iota
	entered
	left
)

type checker struct {
	plan  *Plan
	state map[Node]visit
}

func rejected(reason string) error { return pgerr.Internal("plan could deadlock: %s", reason) }

func (c *checker) check(n Node) error {
	switch c.state[n] {
	case entered:
		return rejected("its jobs form a cycle")
	case left:
		return nil
	case unseen:
	}
	c.state[n] = entered
	if reason := c.hazard(n); reason != "" {
		return rejected(reason)
	}
	for _, child := range c.plan.children(n) {
		if err := c.check(child); err != nil {
			return err
		}
	}
	c.state[n] = left
	return nil
}

func (c *checker) hazard(n Node) string {
	for _, subquery := range Subqueries(n) {
		if sub := c.plan.SubPlans[subquery.Plan]; sub.Mode == PerRow && receives(sub.Root, false) {
			return "a SubPlan has a motion that is not prefetched"
		}
	}
	switch n := n.(type) {
	case *Join:
		if !n.Prefetched && receives(n.Inner, false) {
			return "a join's inner side has a motion and is not prefetched"
		}
	case *DependentJoin:
		if receives(n.Inner, false) {
			return "a dependent join would rescan a motion"
		}
	case *Recursive:
		if receives(n.Step, false) {
			return "a recursive term would rescan a motion"
		}
	case *Motion:
		if len(n.Merge) > 0 && receives(n.Input, true) {
			return "an order-preserving Gather reads from a slice that is still receiving"
		}
	}
	return ""
}

// receives reports whether running n reads a motion on the same goroutine; with
// whileSending, only one that can be unfinished when n yields its first row.
func receives(n Node, whileSending bool) bool {
	inputs := n.Inputs()
	switch n := n.(type) {
	case *Motion:
		return true
	case *Sort:
		if whileSending {
			return false
		}
	case *Join:
		if n.Prefetched {
			inputs = []Node{n.Outer}
		}
	case *SharedScan:
		if !n.Source.Prefetched {
			inputs = n.Source.Inputs()
		}
	}
	for _, input := range inputs {
		if receives(input, whileSending) {
			return true
		}
	}
	return false
}
