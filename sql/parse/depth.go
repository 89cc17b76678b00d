package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

const (
	// maxDepth bounds a tree's depth, in operators. The C parser's stack gives
	// out at about six times as many.
	maxDepth = 4000
	// bracketDepth is what a pair of brackets counts for, as it may hold a subquery.
	bracketDepth = 4
)

// nesting measures the tree between a pair of brackets from above.
type nesting struct {
	chain     int // set operations and joins, which nest across commas
	operators int // in the current list item
	betweens  int // that still wait for their AND
	inner     int // the deepest brackets in the current list item
	deepest   int // of the finished list items
}

func (n *nesting) endItem() {
	n.deepest = max(n.deepest, n.operators+n.inner)
	n.operators, n.inner = 0, 0
}

func (n *nesting) depth() int { return n.chain + max(n.deepest, n.operators+n.inner) }

// checkDepth refuses tokens that might parse to a tree deeper than maxDepth.
// Lists, and chains of AND or OR, are flat however long they are.
func checkDepth(tokens []*pg.ScanToken) error {
	stack := []nesting{{}}
	for i, t := range tokens {
		top := &stack[len(stack)-1]
		kind := t.Token
		if t.KeywordKind != pg.KeywordKind_NO_KEYWORD && isLabel(tokens, i) {
			kind = pg.Token_IDENT
		}
		switch kind {
		case openParen, openBracket, pg.Token_CASE:
			stack = append(stack, nesting{})
		case closeParen, closeBracket, pg.Token_END_P:
			if len(stack) > 1 {
				closed := top.depth() + bracketDepth
				stack = stack[:len(stack)-1]
				top = &stack[len(stack)-1]
				top.inner = max(top.inner, closed)
			}
		case semicolon:
			top.endItem()
			if len(stack) == 1 {
				*top = nesting{}
			}
		case comma, pg.Token_OR, pg.Token_WHEN:
			top.endItem()
		case pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT, pg.Token_JOIN:
			top.chain++
			top.endItem()
		case pg.Token_BETWEEN:
			top.betweens++
			top.operators++
		case pg.Token_AND:
			if top.betweens > 0 {
				top.betweens--
			} else {
				top.endItem()
			}
		case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_PARAM, period:
		default:
			top.operators++
		}
		if top.depth() > maxDepth || len(stack)*bracketDepth > maxDepth {
			return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
				Detail("The statement nests more than %d operators or %d brackets.", maxDepth, maxDepth/bracketDepth)
		}
	}
	return nil
}

// isLabel reports whether a keyword stands where it is only a name, as in t.end.
func isLabel(tokens []*pg.ScanToken, i int) bool {
	return i > 0 && (tokens[i-1].Token == period || tokens[i-1].Token == pg.Token_AS)
}
