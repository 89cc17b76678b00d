// Package sqlxml binds SQL/XML's syntax as calls of package xml's functions.
//
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package sqlxml

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Operands binds the ordinary SQL that stands inside XML syntax.
type Operands interface {
	Expr(n *pg.Node) logical.Expr
	TypeName(n *pg.TypeName) types.T
}

// Binder binds the XML syntax of one statement.
type Binder struct {
	*overload.Resolver
	operands Operands
}

// New returns the Binder of a statement.
func New(r *overload.Resolver, operands Operands) Binder { return Binder{r, operands} }

func (b *Binder) call(name string, args ...logical.Expr) logical.Expr {
	return b.Builtin(name, syntax.Nowhere, args...)
}

// require binds an operand that must have a type.
func (b *Binder) require(n *pg.Node, t types.T, construct string) logical.Expr {
	return b.Coerce.Require(b.operands.Expr(n), t, construct)
}

// Expr binds a constructor, or IS DOCUMENT.
func (b *Binder) Expr(n *pg.XmlExpr) logical.Expr {
	construct := strings.TrimPrefix(n.Op.String(), "IS_")
	switch n.Op {
	case pg.XmlExprOp_IS_XMLCONCAT:
		parts := make([]logical.Expr, len(n.Args))
		for i, arg := range n.Args {
			parts[i] = b.require(arg, types.XML, construct)
		}
		return b.call("XML concat", parts...)
	case pg.XmlExprOp_IS_XMLELEMENT:
		return b.element(n)
	case pg.XmlExprOp_IS_XMLFOREST:
		return b.forest(n)
	case pg.XmlExprOp_IS_XMLPARSE:
		return b.call("XML parse", b.require(n.Args[0], types.Text, construct), build.Bool(n.Xmloption == pg.XmlOptionType_XMLOPTION_DOCUMENT))
	case pg.XmlExprOp_IS_XMLPI:
		if strings.EqualFold(n.Name, "xml") {
			panic(pgerr.New(pgerr.SyntaxError, "invalid XML processing instruction").
				Detail(`XML processing instruction target name cannot be "%s".`, n.Name))
		}
		args := []logical.Expr{build.Text(xmlName(n.Name, false))}
		for _, arg := range n.Args {
			args = append(args, b.require(arg, types.Text, construct))
		}
		return b.call("XML instruction", args...)
	case pg.XmlExprOp_IS_XMLROOT:
		standalone := [...]logical.Expr{build.Text("yes"), build.Text("no"), build.Text(""), logical.Null(types.Text)}
		return b.call("XML root", b.require(n.Args[0], types.XML, construct), b.require(n.Args[1], types.Text, construct),
			standalone[n.Args[2].GetAConst().GetIval().GetIval()])
	}
	return b.call("XML is document", b.require(n.Args[0], types.XML, "IS DOCUMENT"))
}

// xmlName escapes what an XML name cannot have. One that comes from a column's name loses its colons too.
func xmlName(identifier string, ofColumn bool) string {
	var name strings.Builder
	for i, r := range identifier {
		mayStart := unicode.IsLetter(r) || r == '_' && !strings.HasPrefix(identifier[i:], "_x")
		mayFollow := unicode.IsDigit(r) || unicode.IsMark(r) || r == '.' || r == '-' || r == ':' && !ofColumn
		fits := mayStart || mayFollow && i > 0
		isReserved := ofColumn && i == 0 && strings.HasPrefix(strings.ToLower(identifier), "xml")
		if fits && !isReserved {
			name.WriteRune(r)
		} else {
			fmt.Fprintf(&name, "_x%04X_", r)
		}
	}
	return name.String()
}

// named binds an attribute, or an element of a forest.
func (b *Binder) named(n *pg.Node, what string) (name string, value logical.Expr) {
	target := n.GetResTarget()
	switch {
	case target.Name != "":
		name = xmlName(target.Name, false)
	case target.Val.GetColumnRef() != nil:
		name = xmlName(syntax.ColumnName(target.Val), true)
	default:
		panic(pgerr.New(pgerr.SyntaxError, "unnamed XML %s value must be a column reference", what).At(target.Location))
	}
	value = b.Coerce.Typed(b.operands.Expr(target.Val))
	if target.Name == "" {
		// The name outlasts a change of the column's.
		written := syntax.ColumnName(target.Val)
		b.Deparser.Edit(func() {
			if syntax.ColumnName(target.Val) != written {
				target.Name = written
			}
		})
	}
	return name, value
}

func (b *Binder) element(n *pg.XmlExpr) logical.Expr {
	args := []logical.Expr{build.Text(xmlName(n.Name, false)), build.Int4(int64(len(n.NamedArgs)))}
	var names []string
	for _, attribute := range n.NamedArgs {
		name, value := b.named(attribute, "attribute")
		if slices.Contains(names, name) {
			panic(pgerr.New(pgerr.SyntaxError, `XML attribute name "%s" appears more than once`, name).At(parse.Location(attribute)))
		}
		names = append(names, name)
		args = append(args, build.Text(name), value)
	}
	for _, content := range n.Args {
		args = append(args, b.Coerce.Typed(b.operands.Expr(content)))
	}
	if len(n.NamedArgs)+len(n.Args) == 0 {
		args = append(args, logical.Null(types.Text))
	}
	return b.call("XML element", args...)
}

func (b *Binder) forest(n *pg.XmlExpr) logical.Expr {
	trees := make([]logical.Expr, len(n.NamedArgs))
	for i, arg := range n.NamedArgs {
		name, value := b.named(arg, "element")
		trees[i] = b.call("XML tree", build.Text(name), build.Int4(0), value)
	}
	return b.call("XML concat", trees...)
}

// Serialize binds XMLSERIALIZE.
func (b *Binder) Serialize(n *pg.XmlSerialize) logical.Expr {
	text := b.call("XML serialize", b.require(n.Expr, types.XML, "XMLSERIALIZE"),
		build.Bool(n.Xmloption == pg.XmlOptionType_XMLOPTION_DOCUMENT), build.Bool(n.Indent))
	to := b.operands.TypeName(n.TypeName)
	result, ok := b.Coerce.Try(text, to, function.Implicit)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "cannot cast XMLSERIALIZE result to %s", to).At(n.Location))
	}
	return result
}
