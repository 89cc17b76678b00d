package settings

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// Argument returns the value of a setting or an option as text. An option without one is on.
func Argument(node *pg.Node) string {
	if c := node.GetAConst(); c != nil {
		if c.GetIval() != nil {
			return strconv.Itoa(int(c.GetIval().Ival))
		}
		return c.GetSval().GetSval() + c.GetFval().GetFval()
	}
	switch n := node.GetNode().(type) {
	case *pg.Node_String_:
		return n.String_.Sval
	case *pg.Node_Integer:
		return strconv.Itoa(int(n.Integer.Ival))
	case *pg.Node_Float:
		return n.Float.Fval
	case *pg.Node_Boolean:
		return strconv.FormatBool(n.Boolean.Boolval)
	case *pg.Node_TypeName:
		return strings.Join(parse.Strings(n.TypeName.Names), ".")
	}
	return "true"
}

// Flatten returns the value that a SET statement gives.
func Flatten(n *pg.VariableSetStmt) (string, error) {
	d, err := Lookup(n.Name)
	if err != nil {
		return "", err
	}
	if len(n.Args) > 1 && !d.List {
		return "", pgerr.New(pgerr.InvalidParameterValue, "SET %s takes only one argument", n.Name)
	}
	values := make([]string, len(n.Args))
	for i, arg := range n.Args {
		if cast := arg.GetTypeCast(); cast != nil {
			// SET TIME ZONE INTERVAL '...' is an offset, which the setting takes in hours.
			v, err := types.Interval.Parse(nil, []byte(Argument(cast.Arg)), types.DefaultFormat())
			if err != nil {
				return "", err
			}
			return strconv.FormatFloat(float64(datetime.DecodeInterval(v.Bytes).Micros)/3.6e9, 'f', -1, 64), nil
		}
		values[i] = Argument(arg)
		if d.QuotedList {
			values[i] = parse.Quote(values[i])
		}
	}
	return strings.Join(values, ", "), nil
}

// Options returns a statement's options by name. It panics with a *pgerr.Error if one is given twice.
func Options(list []*pg.Node) map[string]*pg.DefElem {
	byName := map[string]*pg.DefElem{}
	for _, n := range list {
		option := n.GetDefElem()
		if byName[option.Defname] != nil {
			panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location))
		}
		byName[option.Defname] = option
	}
	return byName
}

// IsOn reads a boolean option, which is off if it is nil. It panics with a *pgerr.Error at any other value.
func IsOn(option *pg.DefElem) bool {
	if option == nil {
		return false
	}
	on, ok := ParseBool(Argument(option.Arg))
	if !ok {
		panic(pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Defname))
	}
	return on
}
