package parse

// tokenReader goes through a lifter's tokens in order. It panics with a *pgerr.Error at a syntax error.
type tokenReader struct {
	*lifter
	next int
}

func (l *lifter) readerAt(at int) tokenReader { return tokenReader{lifter: l, next: at} }

// take passes the given words if they come next.
func (r *tokenReader) take(words ...string) bool {
	found := r.is(r.next, words...)
	if found {
		r.next += len(words)
	}
	return found
}

func (r *tokenReader) expect(words ...string) {
	if !r.take(words...) {
		panic(r.syntaxError(r.next))
	}
}

func (r *tokenReader) name() string {
	r.next++
	return r.identifier(r.next - 1)
}

func (r *tokenReader) location() int32 { return r.tokens[min(r.next, len(r.tokens)-1)].Start }

// skipBracketed passes the next pair of parentheses.
func (r *tokenReader) skipBracketed() {
	r.expect("(")
	for depth := 1; depth > 0; r.next++ {
		switch {
		case r.next == len(r.tokens) || r.is(r.next, ";"):
			panic(r.syntaxError(r.next))
		case r.is(r.next, "("):
			depth++
		case r.is(r.next, ")"):
			depth--
		}
	}
}

// skipThroughBracketed passes the first pair of parentheses, and all before it.
func (r *tokenReader) skipThroughBracketed() {
	for depth := 0; r.next < len(r.tokens); {
		switch {
		case r.take("("):
			depth++
		case r.take(")"):
			depth--
			if depth == 0 {
				return
			}
		default:
			r.next++
		}
	}
	panic(r.syntaxError(r.next))
}
