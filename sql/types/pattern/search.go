package pattern

// find sets re.match to the earliest match at or after a place, if there is one.
func (re *Regexp) find(from int) bool {
	re.match = re.match[:0]
	for range 1 + re.groups {
		re.match = append(re.match, none, none)
	}
	for start := re.nextStart(from); start != none; start = re.nextStart(start + 1) {
		if start == len(re.text) && re.root.has(hasReferences) && !re.reachesEnd(from) {
			break
		}
		before := re.work
		for end := re.nextEnd(re.root, start, len(re.text), nil, none); end != none; end = re.nextEnd(re.root, start, len(re.text), nil, end) {
			if re.dissect(re.root, start, end) {
				re.match[0], re.match[1] = start, end
				return true
			}
		}
		const attemptCost = 8
		re.wasted += attemptCost + re.work - before
	}
	return false
}

// reachesEnd reports whether PostgreSQL, having found no other match with back references, tries
// the empty one at the end of the text. It searches in rounds, each up to the first place where the
// automaton accepts and the next from one character later, and it begins none at the very end.
func (re *Regexp) reachesEnd(from int) bool {
	a := re.automaton(&re.root.own, anywhere)
	for {
		accepts := len(re.text)
		a.run(from, len(re.text), func(first, _ int) bool {
			accepts = first
			return false
		})
		_, size := characterAt(re.text, accepts, forward)
		if from = accepts + size; from == len(re.text) {
			return size == 0
		}
	}
}

// nextStart returns the first place, from one on, at which a match may start. It goes by first
// bytes until that has cost more than one pass backwards, which finds them all. Going on
// by first bytes could take quadratic time.
func (re *Regexp) nextStart(from int) int {
	text, at := re.text, from
	switch {
	case from == 0:
		return 0
	case from > len(text) || re.isAnchored:
		return none
	case !re.hasStarts && re.wasted <= len(text):
		return re.skipToStart(from)
	case !re.hasStarts:
		re.hasStarts = true
		re.starts.fill(re.automaton(&re.root.own, anywhere|backwards), len(text), 0)
	}
	for ; at <= len(text); at++ {
		if re.starts.has(at) {
			return at
		}
	}
	return none
}

// skipToStart returns the first place, from one on, with a byte that can start a match, or the end of the text.
func (re *Regexp) skipToStart(at int) int {
	for text := re.text; ; {
		from, pause := at, min(at+checkInterval, len(text))
		for at < pause && !re.mayStart[text[at]] {
			at++
		}
		re.spend(at - from)
		if at < pause || at == len(text) {
			return at
		}
	}
}
