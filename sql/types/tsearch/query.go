package tsearch

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Op is what a node of a query does, by its number in the binary form.
type Op uint8

// The operators, and Word for an operand.
const (
	Word Op = iota
	Not
	And
	Or
	Phrase
)

// MaxDistance is the farthest apart that a phrase's parts can be.
const MaxDistance = 1 << 14

// maxNodes bounds a query, and with it the depth of any recursion over one.
const maxNodes = 1 << 17

// Query is a tree that never changes. The empty query is nil.
type Query struct {
	Op Op

	Word string
	// Weights has the bit of each Weight that matches, or none if all do.
	Weights uint8
	Prefix  bool

	// Not has only Right.
	Left, Right *Query
	Distance    int // of a Phrase

	below int // the number of nodes under this one
}

// Size returns the number of nodes.
func (q *Query) Size() int {
	if q == nil {
		return 0
	}
	return 1 + q.below
}

// Join returns an operator over two queries, or one of them if the other is empty.
func Join(op Op, distance int, left, right *Query) *Query {
	switch {
	case right == nil:
		return left
	case left == nil && op != Not:
		return right
	}
	q := &Query{Op: op, Left: left, Right: right, below: left.Size() + right.Size()}
	if op == Phrase {
		q.Distance = min(distance, MaxDistance)
	}
	checkNodes(q.Size())
	return q
}

func checkNodes(count int) {
	if count > maxNodes {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "tsquery is too large"))
	}
}

// Negate returns the query that matches where q does not.
func Negate(q *Query) *Query { return Join(Not, 0, nil, q) }

// Accepts reports whether an operand matches an occurrence of a weight.
func (q *Query) Accepts(w Weight) bool { return q.Weights == 0 || q.Weights>>w&1 != 0 }

// walk visits the nodes in the order of the binary form: an operator, its right side and its left.
func (q *Query) walk(visit func(*Query)) {
	for ; q != nil; q = q.Left {
		visit(q)
		q.Right.walk(visit)
	}
}

// Operands returns the query's words.
func (q *Query) Operands() (operands []*Query) {
	q.walk(func(n *Query) {
		if n.Op == Word {
			operands = append(operands, n)
		}
	})
	return operands
}

// The binary form's kinds of node.
const operandNode, operatorNode = 1, 2

// Append appends the query's encoding: the number of nodes, and each of them.
func (q *Query) Append(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(q.Size()))
	q.walk(func(n *Query) {
		switch {
		case n.Op == Phrase:
			dst = binary.BigEndian.AppendUint16(append(dst, operatorNode, byte(Phrase)), uint16(n.Distance))
		case n.Op != Word:
			dst = append(dst, operatorNode, byte(n.Op))
		case n.Prefix:
			dst = append(append(append(dst, operandNode, n.Weights, 1), n.Word...), 0)
		default:
			dst = append(append(append(dst, operandNode, n.Weights, 0), n.Word...), 0)
		}
	})
	return dst
}

// DecodeQuery undoes Append, and checks what it reads.
func DecodeQuery(encoded []byte) (q *Query) {
	r := reader(encoded)
	size := int(r.uint32())
	checkNodes(size)
	if size > 0 {
		q = r.query(size)
	}
	r.expectEnd()
	if q.Size() != size {
		panic(malformed())
	}
	return q
}

func (r *reader) query(depthLeft int) *Query {
	kind, detail := r.uint8(), r.uint8()
	op := Op(detail)
	switch {
	case kind == operandNode && detail < 1<<len(WeightLetters):
		return &Query{Weights: detail, Prefix: r.uint8() != 0, Word: r.word()}
	case kind != operatorNode || op < Not || op > Phrase || depthLeft == 0:
		panic(malformed())
	case op == Not:
		return Negate(r.query(depthLeft - 1))
	}
	distance := 0
	if op == Phrase {
		distance = int(r.uint16())
	}
	right := r.query(depthLeft - 1)
	return Join(op, distance, r.query(depthLeft-1), right)
}

// AppendKey appends bytes that give PostgreSQL's order, in which weights and prefix marks do not count.
func (q *Query) AppendKey(dst []byte) []byte {
	wordBytes := 0
	for _, operand := range q.Operands() {
		wordBytes += len(operand.Word)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(q.Size()))
	return q.appendNodeKey(binary.BigEndian.AppendUint32(dst, uint32(wordBytes)))
}

func (q *Query) appendNodeKey(dst []byte) []byte {
	if q == nil {
		return dst
	}
	dst = append(dst, ^byte(q.Op))
	if q.Op == Word {
		dst = binary.BigEndian.AppendUint32(dst, ^LegacyCRC32(q.Word)^1<<31)
		return append(append(dst, q.Word...), 0)
	}
	return binary.BigEndian.AppendUint16(q.Left.appendNodeKey(q.Right.appendNodeKey(dst)), ^uint16(q.Distance))
}

// LegacyCRC32 is PostgreSQL's old CRC-32, which shifts the other way from the standard's.
// It orders a query's operands, and hashes pg_trgm's trigrams.
func LegacyCRC32(word string) uint32 {
	crc := ^uint32(0)
	for i := range len(word) {
		crc = crc32.IEEETable[byte(crc>>24)^word[i]] ^ crc<<8
	}
	return ^crc
}

// precedence is higher for the operators that bind more tightly.
var precedence = [...]int{Or: 1, And: 2, Phrase: 3, Not: 4, Word: 5}

// AppendText appends the query's text.
func (q *Query) AppendText(dst []byte) []byte {
	switch {
	case q == nil:
		return dst
	case q.Op == Word:
		return q.appendOperand(dst)
	case q.Op == Not:
		return q.Right.appendWithin(append(dst, '!'), precedence[Not])
	}
	dst = q.Left.appendWithin(dst, precedence[q.Op])
	switch {
	case q.Op == And:
		return q.Right.appendWithin(append(dst, " & "...), precedence[And])
	case q.Op == Or:
		return q.Right.appendWithin(append(dst, " | "...), precedence[Or])
	case q.Distance == 1:
		dst = append(dst, " <-> "...)
	default:
		dst = fmt.Appendf(dst, " <%d> ", q.Distance)
	}
	return q.Right.appendWithin(dst, precedence[Phrase]+1)
}

// appendWithin adds parentheses unless the query binds at least as tightly as is needed.
func (q *Query) appendWithin(dst []byte, needed int) []byte {
	if precedence[q.Op] >= needed {
		return q.AppendText(dst)
	}
	return append(q.AppendText(append(dst, "( "...)), " )"...)
}

func (q *Query) appendOperand(dst []byte) []byte {
	dst = appendQuoted(dst, q.Word)
	if q.Prefix || q.Weights != 0 {
		dst = append(dst, ':')
	}
	if q.Prefix {
		dst = append(dst, '*')
	}
	for w := len(WeightLetters) - 1; w >= 0; w-- {
		if q.Weights>>w&1 != 0 {
			dst = append(dst, WeightLetters[w])
		}
	}
	return dst
}
