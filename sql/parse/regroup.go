package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

// Format 1 stored definitions as the library's Deparse printed them, without the
// parentheses around the operands of many operators. So the stored a OR b IS NULL
// may have been written (a OR b) IS NULL. This file finds the texts that more than
// one tree would have printed. It cannot tell which of them was written.

// A Doubt is an operator whose operand may once have included the operator beside it.
type Doubt struct {
	// IfBoolean, unless it is nil, is an operand that must be a boolean for that to be possible.
	IfBoolean *pg.Node
}

// Doubts returns the places where a statement that Deparse printed may have lost parentheses.
func Doubts(s *Statement) ([]Doubt, error) {
	tokens, err := Tokens(s.Source)
	if err != nil {
		return nil, err
	}
	r := regrouper{depths: map[int32]int{}, seen: map[*pg.Node]bool{}}
	depth := 0
	for _, t := range tokens {
		r.depths[t.Start] = depth
		switch t.Token {
		case openParen:
			depth++
		case closeParen:
			depth--
		}
	}
	Walk(s.Node, func(m proto.Message) bool {
		if n, ok := m.(*pg.Node); ok && IsOperation(n) && !r.seen[n] {
			r.visit(n, nil, nil)
		}
		return true
	})
	return r.doubts, nil
}

type regrouper struct {
	// depths has the number of open parentheses at each token.
	depths map[int32]int
	seen   map[*pg.Node]bool
	doubts []Doubt
}

// visit looks at an operation and at those of its operands that have no parentheses.
// Before and after are the looser operations whose operators stand on either side of it, nearest last.
func (r *regrouper) visit(n *pg.Node, before, after []*pg.Node) {
	r.seen[n] = true
	left, right := outerOperands(n)
	r.doubt(n, left, before)
	r.doubt(n, right, after)

	operands := []*pg.Node{left, right}
	if list := n.GetBoolExpr().GetArgs(); len(list) > 1 {
		operands = list
	}
	for i, operand := range operands {
		if !IsOperation(operand) || r.enclosed(operand, n) {
			continue
		}
		innerBefore, innerAfter := before, after
		if i > 0 {
			innerBefore = append(before, n)
		}
		if i < len(operands)-1 {
			innerAfter = append(after, n)
		}
		r.visit(operand, innerBefore, innerAfter)
	}
}

// doubt notes if n's operand on one side could have held one of the operations on that side.
func (r *regrouper) doubt(n, operand *pg.Node, neighbours []*pg.Node) {
	if operand == nil {
		return
	}
	for _, neighbour := range neighbours {
		if keptParentheses(n, operand, neighbour) || yieldsBoolean(neighbour) && !takesBoolean(n) {
			continue
		}
		if nearest := neighbours[len(neighbours)-1]; nearest.GetBoolExpr() != nil {
			r.doubts = append(r.doubts, Doubt{IfBoolean: operand})
		} else {
			r.doubts = append(r.doubts, Doubt{})
		}
		return
	}
}

// enclosed reports whether an operand is known to stand in parentheses of its own.
func (r *regrouper) enclosed(operand, parent *pg.Node) bool {
	inner, innerKnown := r.depths[operatorLocation(operand)]
	outer, outerKnown := r.depths[operatorLocation(parent)]
	return innerKnown && outerKnown && inner > outer
}

func operatorLocation(n *pg.Node) int32 {
	m := n.ProtoReflect()
	held := m.Get(m.WhichOneof(m.Descriptor().Oneofs().Get(0))).Message().Interface()
	return held.(interface{ GetLocation() int32 }).GetLocation()
}

// outerOperands returns the operands with which an operation's text starts and ends, or nil where it does not.
func outerOperands(node *pg.Node) (left, right *pg.Node) {
	switch n := node.Node.(type) {
	case *pg.Node_AExpr:
		switch kind, items := n.AExpr.Kind, n.AExpr.Rexpr.GetList().GetItems(); {
		case kind == pg.A_Expr_Kind_AEXPR_IN, kind == pg.A_Expr_Kind_AEXPR_OP_ANY, kind == pg.A_Expr_Kind_AEXPR_OP_ALL:
			return n.AExpr.Lexpr, nil
		case items != nil: // the bounds of BETWEEN
			return n.AExpr.Lexpr, items[1]
		}
		return n.AExpr.Lexpr, n.AExpr.Rexpr
	case *pg.Node_BoolExpr:
		args := n.BoolExpr.Args
		if len(args) == 1 {
			return nil, args[0]
		}
		return args[0], args[len(args)-1]
	case *pg.Node_FuncCall:
		switch name, args := syntaxName(n.FuncCall), n.FuncCall.Args; {
		case name == "overlaps":
			return nil, nil
		case name == "timezone" && len(args) == 2:
			return args[1], args[0]
		default:
			return args[0], nil
		}
	case *pg.Node_NullTest:
		return n.NullTest.Arg, nil
	case *pg.Node_BooleanTest:
		return n.BooleanTest.Arg, nil
	case *pg.Node_CollateClause:
		return n.CollateClause.Arg, nil
	case *pg.Node_JsonIsPredicate:
		return n.JsonIsPredicate.Expr, nil
	}
	return node.GetSubLink().Testexpr, nil
}

// keptParentheses reports whether Deparse would have printed those of inner, had it stood in place of an operand of n.
func keptParentheses(n, operand, inner *pg.Node) bool {
	isOperator, isLogic := inner.GetAExpr() != nil, inner.GetBoolExpr() != nil
	switch kind := n.GetAExpr().GetKind(); {
	case kind == pg.A_Expr_Kind_AEXPR_OP, kind == pg.A_Expr_Kind_AEXPR_DISTINCT:
		return isOperator || isLogic || inner.GetNullTest() != nil || inner.GetBooleanTest() != nil
	case n.GetBoolExpr() != nil:
		return isLogic && inner.GetBoolExpr().Boolop != pg.BoolExprType_NOT_EXPR
	case n.GetBooleanTest() != nil:
		return isLogic
	case n.GetCollateClause() != nil:
		return isOperator
	case syntaxName(n.GetFuncCall()) == "timezone":
		left, _ := outerOperands(n)
		return isOperator && operand == left
	}
	return false
}

// yieldsBoolean reports whether an operation's result is known to be a boolean.
func yieldsBoolean(n *pg.Node) bool {
	if e := n.GetAExpr(); e.GetKind() == pg.A_Expr_Kind_AEXPR_OP {
		return isComparison(operator(e.Name))
	}
	return n.GetCollateClause() == nil && syntaxName(n.GetFuncCall()) != "timezone"
}

// takesBoolean reports whether an operation accepts a boolean operand.
func takesBoolean(n *pg.Node) bool {
	switch e := n.GetAExpr(); e.GetKind() {
	case pg.A_Expr_Kind_AEXPR_OP:
		symbol := e.Name[len(e.Name)-1].GetString_().GetSval()
		return isComparison(symbol) || symbol == "||"
	case pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE, pg.A_Expr_Kind_AEXPR_SIMILAR:
		return false
	}
	return n.GetCollateClause() == nil && n.GetFuncCall() == nil && n.GetJsonIsPredicate() == nil
}
