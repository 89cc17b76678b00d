package pattern

import "unicode/utf8"

// dissectRepetitions divides a span into repetitions, each as long or as short as the repeated
// node prefers, whatever the quantifier does. The groups are those of the last one.
func (re *Regexp) dissectRepetitions(n *node, from, to int) bool {
	once := n.subs[0]
	if from == to {
		// One empty repetition is better than none, as it sets the groups.
		triesOne := n.least == 1 || n.least == 0 && !once.has(prefersShort)
		return triesOne && re.fills(once, from, to) && re.dissect(once, from, to) || n.least == 0
	}
	if n.most == 1 {
		return re.dissect(once, from, to)
	}
	loopStarts := re.placesOf(&n.loop, backwards, to, from)
	defer re.release(loopStarts)
	if n.most == unbounded && !n.has(hasReferences) {
		// No choice is ever taken back, so only the last need be kept.
		for {
			end := re.nextEnd(once, from, to, loopStarts, none)
			if end == from {
				end = re.nextEnd(once, from, to, loopStarts, from)
			}
			if end == to {
				return re.dissect(once, from, to)
			}
			from = end
		}
	}
	return re.searchRepetitions(n, from, to, loopStarts)
}

// progress is some repetitions and the place that they reach.
type progress struct{ count, at int }

// searchRepetitions tries one division after another, until the count and all back references hold.
func (re *Regexp) searchRepetitions(n *node, from, to int, loopStarts *places) bool {
	once := n.subs[0]
	// No repetition depends on another's groups, so what has failed once would fail again.
	failed := map[progress]bool{}
	reaching := func(count, at int) progress {
		if n.most == unbounded {
			count = min(count, n.least)
		}
		return progress{count, at}
	}
	ends, tried := []int{from}, none
	for len(ends) > 0 {
		count, start := len(ends), ends[len(ends)-1]
		end := re.nextEnd(once, start, to, loopStarts, tried)
		re.unset(once)
		switch tried = end; {
		case end == none:
			failed[reaching(count-1, start)] = true
			ends, tried = ends[:count-1], start
		case !re.mayBeRepetition(n, count, start, end, to) || failed[reaching(count, end)] || !re.dissect(once, start, end):
		case end == to:
			return true
		default:
			ends, tried = append(ends, end), none
		}
	}
	return false
}

// mayBeRepetition reports whether the repetition with a given number may span from start to end.
// It may be empty only if too few characters are left to make up the count.
func (re *Regexp) mayBeRepetition(n *node, number, start, end, to int) bool {
	switch end {
	case to:
		return number >= n.least
	case start:
		return number < n.least && n.least-number >= utf8.RuneCountInString(re.text[start:to])
	}
	return n.most == unbounded || number < n.most
}
