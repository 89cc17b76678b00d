package function

// Comparison marks the operators that follow from a type's key. The binder
// turns them into comparison nodes, which the planner understands.
type Comparison uint8

// The comparisons. Only the last two accept NULL.
const (
	Equal Comparison = iota + 1
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	NotDistinct
	Distinct
)

// Commute returns the comparison that holds with the operands swapped.
func (c Comparison) Commute() Comparison {
	return [...]Comparison{
		Equal: Equal, NotEqual: NotEqual, NotDistinct: NotDistinct, Distinct: Distinct,
		Less: Greater, LessEqual: GreaterEqual, Greater: Less, GreaterEqual: LessEqual,
	}[c]
}

// Negate returns the opposite comparison.
func (c Comparison) Negate() Comparison {
	return [...]Comparison{
		Equal: NotEqual, NotEqual: Equal, NotDistinct: Distinct, Distinct: NotDistinct,
		Less: GreaterEqual, LessEqual: Greater, Greater: LessEqual, GreaterEqual: Less,
	}[c]
}

// Holds reports whether c is true of two values whose order is given as by cmp.Compare.
func (c Comparison) Holds(order int) bool {
	const less, equal, greater = 1, 2, 4
	accepts := [...]uint8{
		Equal: equal, NotEqual: less | greater, NotDistinct: equal, Distinct: less | greater,
		Less: less, LessEqual: less | equal, Greater: greater, GreaterEqual: greater | equal,
	}
	return accepts[c]>>(order+1)&1 != 0
}

func (c Comparison) String() string {
	return [...]string{"", "=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM", "IS DISTINCT FROM"}[c]
}
