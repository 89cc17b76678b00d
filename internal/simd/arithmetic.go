package simd

// These loops wrap around on overflow. Each returns the union of its operands'
// magnitudes, from which the caller can tell that none did.

// Magnitude is a word's absolute value, less one if it is negative.
func Magnitude(x int64) int64 { return x ^ x>>63 }

// magnitudes has four lanes for each of two operands.
type magnitudes [2][4]int64

func (m *magnitudes) of(operand int) int64 {
	lanes := &m[operand]
	return lanes[0] | lanes[1] | lanes[2] | lanes[3]
}

// vectorPart returns how many of some words a kernel takes.
func vectorPart(words []int64) int {
	if !accelerated {
		return 0
	}
	return len(words) &^ 3
}

// Affine sets dst to a*factor + offset.
func Affine(dst, a []int64, factor, offset int64) (ofA int64) {
	var m magnitudes
	done := vectorPart(dst)
	if done > 0 {
		affineAVX2(&dst[0], &a[:done][0], nil, done, factor, offset, (*[2][4]int64)(&m))
	}
	return m.of(0) | affinePlain(dst[done:], a[done:], factor, offset)
}

func affinePlain(dst, a []int64, factor, offset int64) (ofA int64) {
	for i, x := range a[:len(dst)] {
		dst[i] = x*factor + offset
		ofA |= Magnitude(x)
	}
	return ofA
}

// Linear sets dst to a*p + b*q.
func Linear(dst, a, b []int64, p, q int64) (ofA, ofB int64) {
	var m magnitudes
	done := vectorPart(dst)
	if done > 0 {
		linearAVX2(&dst[0], &a[:done][0], &b[:done][0], done, p, q, (*[2][4]int64)(&m))
	}
	ofA, ofB = linearPlain(dst[done:], a[done:], b[done:], p, q)
	return ofA | m.of(0), ofB | m.of(1)
}

func linearPlain(dst, a, b []int64, p, q int64) (ofA, ofB int64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		x, y := a[i], b[i]
		dst[i] = x*p + y*q
		ofA, ofB = ofA|Magnitude(x), ofB|Magnitude(y)
	}
	return ofA, ofB
}

// Product sets dst to a*b.
func Product(dst, a, b []int64) (ofA, ofB int64) {
	var m magnitudes
	done := vectorPart(dst)
	if done > 0 {
		productAVX2(&dst[0], &a[:done][0], &b[:done][0], done, 0, 0, (*[2][4]int64)(&m))
	}
	ofA, ofB = productPlain(dst[done:], a[done:], b[done:])
	return ofA | m.of(0), ofB | m.of(1)
}

func productPlain(dst, a, b []int64) (ofA, ofB int64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		x, y := a[i], b[i]
		dst[i] = x * y
		ofA, ofB = ofA|Magnitude(x), ofB|Magnitude(y)
	}
	return ofA, ofB
}
