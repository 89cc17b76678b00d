package plan

// Progress estimates the share of its work that a running plan has done. Each node counts by its own
// cost. It is unknown while the plan reads a source that has not said how many rows it has.
func (p *Plan) Progress(profile *Profile) (share float64, known bool) {
	var done, all float64
	known = true
	p.Walk(func(n Node) {
		cost := n.Head().Cost
		for _, input := range n.Inputs() {
			cost -= input.Head().Cost
		}
		cost = max(cost, 1)
		all += cost
		done += cost * shareDone(n, profile)
		if scan, ok := n.(*SourceScan); ok && scan.RowsUnknown && !hasEnded(profile.Total(n)) {
			known = false
		}
	})
	const nearlyDone = 0.99
	return min(done/all, nearlyDone), known
}

func hasEnded(u Usage) bool { return u.Loops > 0 && u.Ends == u.Loops }

// shareDone is exact for a scan. A node that streams is as far as its input, and any other is judged by its estimated rows.
func shareDone(n Node, profile *Profile) float64 {
	const mostByEstimate = 0.95 // a node may yield more rows than were expected
	u := profile.Total(n)
	byRows := min(float64(u.Rows)/max(n.Head().Rows, 1), mostByEstimate)
	inputs := n.Inputs()
	switch {
	case u.Span > 0 && u.Covered < u.Span:
		return float64(u.Covered) / float64(u.Span)
	case hasEnded(u):
		return 1
	case len(inputs) == 0:
		return byRows
	}
	switch n.(type) {
	case *Expand, *Recursive:
		return byRows
	case *Sort:
		return (shareDone(inputs[0], profile) + byRows) / 2
	case *Join:
		return min(shareDone(inputs[0], profile), max(byRows, 0.5)) // one batch of outer rows may be much of its work
	case *Append:
		var sum float64
		for _, arm := range inputs {
			sum += shareDone(arm, profile)
		}
		return sum / float64(len(inputs))
	}
	return shareDone(inputs[0], profile)
}
