package xml

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/xmldoc"
)

// path is a compiled expression of XPath 1.0. It belongs to one goroutine.
type path struct{ expr *xpath.Expr }

// The library takes a bare name to match elements of the default namespace too. XPath does
// not, so each bare name gets this prefix, which means no namespace.
const noNamespace = "gpgo-none"

// maxPathBytes bounds an expression, and with it the library's recursion.
const maxPathBytes = 1 << 16

const namePattern = `[\pL_][\pL\pN\pM_.-]*`

var pathToken = regexp.MustCompile(`^\s*("[^"]*"|'[^']*'|\d+\.?\d*|\.\d+|` + namePattern + `(?::(?:\*|` + namePattern + `))?|::|\.\.|\S)`)

var bareName = regexp.MustCompile(`^` + namePattern + `$`)

func invalidPath(detail string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidArgumentForXQuery, "invalid XPath expression").Detail("%s.", strings.TrimSuffix(detail, "."))
}

func compilePath(text string, namespaces map[string]string) path {
	switch {
	case text == "":
		panic(pgerr.New(pgerr.InvalidArgumentForXQuery, "empty XPath expression"))
	case len(text) > maxPathBytes:
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "XPath expression is longer than %d bytes", maxPathBytes))
	}
	namespaces[noNamespace] = ""
	namespaces["xml"] = xmldoc.XMLNamespace
	expr, err := xpath.CompileWithNS(qualifyNames(text, namespaces), namespaces)
	if err != nil {
		panic(invalidPath(err.Error()))
	}
	return path{expr}
}

// qualifyNames spells out the namespace of each name test, and refuses tokens in an order
// that the library would read only the start of.
func qualifyNames(text string, namespaces map[string]string) string {
	var out strings.Builder
	afterOperand, depth := false, 0
	for rest := strings.TrimSpace(text); rest != ""; {
		match := pathToken.FindStringSubmatch(rest)
		token := match[1]
		out.WriteString(strings.TrimSuffix(match[0], token))
		rest = rest[len(match[0]):]
		next := strings.TrimSpace(rest)
		prefix, isWildcard := strings.CutSuffix(token, ":*")
		switch {
		case token == ")" || token == "]":
			afterOperand = true
			depth--
		case token == "(" || token == "[":
			afterOperand = false
			depth++
		case strings.Contains("/|+-=!<>,@::", token), afterOperand && slices.Contains([]string{"*", "and", "or", "div", "mod"}, token):
			afterOperand = false
		case afterOperand || depth < 0:
			panic(invalidPath("Unexpected " + token))
		case token == "processing-instruction" && strings.HasPrefix(next, "("), token == "namespace" && strings.HasPrefix(next, "::"):
			panic(pgerr.Unsupported("%s in XPath", token))
		case strings.HasPrefix(next, "(") || strings.HasPrefix(next, "::"): // a function or an axis
		case bareName.MatchString(token):
			token = noNamespace + ":" + token
			afterOperand = true
		case isWildcard && namespaces[prefix] != "":
			token = fmt.Sprintf(`*[namespace-uri()="%s"]`, strings.ReplaceAll(namespaces[prefix], `"`, "%22"))
			afterOperand = true
		default:
			afterOperand = true
		}
		out.WriteString(token)
	}
	if depth != 0 {
		panic(invalidPath("Its brackets do not match"))
	}
	return out.String()
}

// result is the nodes that a path finds, in the document's order, or else a value that it computes.
type result struct {
	nodes []*xmldoc.Node
	// scalar is nil, or a string, a float64 or a bool.
	scalar any
}

func (p path) evaluate(ctx context.Context, from *xmldoc.Node) (r result) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *pgerr.Error, runtime.Error:
			panic(failure)
		default: // the library panics on an argument of the wrong type
			panic(invalidPath(fmt.Sprint(failure)))
		}
	}()
	value := p.expr.Evaluate(&navigator{ctx, from})
	found, isNodes := value.(*xpath.NodeIterator)
	if !isNodes {
		return result{scalar: value}
	}
	seen := map[*xmldoc.Node]bool{}
	for found.MoveNext() {
		if n := found.Current().(*navigator).at; !seen[n] {
			seen[n] = true
			r.nodes = append(r.nodes, n)
		}
	}
	slices.SortFunc(r.nodes, func(a, b *xmldoc.Node) int { return a.Order - b.Order })
	return r
}

func (r result) exists() bool { return r.scalar != nil || len(r.nodes) > 0 }

// scalarText is XPath's string of a computed value.
func (r result) scalarText() string {
	number, isNumber := r.scalar.(float64)
	switch {
	case !isNumber:
		return fmt.Sprint(r.scalar)
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// asXML returns each part of the result as a value of type xml.
func (r result) asXML() (parts []string) {
	if r.scalar != nil {
		return []string{escape(r.scalarText())}
	}
	for _, n := range r.nodes {
		if n.Kind == xmldoc.Text || n.Kind == xmldoc.Attribute {
			parts = append(parts, escape(n.Data))
		} else {
			parts = append(parts, string(n.Append(nil)))
		}
	}
	return parts
}
