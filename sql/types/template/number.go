package template

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

var numberKeywords = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// Number is a template for numbers.
type Number struct {
	nodes []node
	// keywords has those of the nodes, once each.
	keywords []string
	// before and after count the digits around the point; shift those after V.
	before, after, shift int
	// firstZero and lastZero are the positions among the digits of the outermost 0s.
	firstZero, lastZero int
	signLeads           bool // S stands before a digit of the whole part
}

func (t *Number) has(keywords ...string) bool {
	return slices.ContainsFunc(t.keywords, func(used string) bool { return slices.Contains(keywords, used) })
}

// CompileNumber reads a template.
func CompileNumber(template string) *Number {
	t := &Number{firstZero: len(template), lastZero: -1}
	refuse := func(when bool, message string) {
		if when {
			panic(pgerr.New(pgerr.SyntaxError, "%s", message))
		}
	}
	var hasPoint, hasShift, hasSign bool
	for _, n := range split(template, numberKeywords) {
		refuse(n.keyword != "" && t.nodes != nil && t.nodes[len(t.nodes)-1].keyword == "EEEE", `"EEEE" must be the last pattern used`)
		switch n.keyword {
		case "0", "9":
			refuse(t.nodes != nil && t.nodes[len(t.nodes)-1].keyword == "PR", fmt.Sprintf(`"%s" must be ahead of "PR"`, n.keyword))
			if n.keyword == "0" {
				t.firstZero, t.lastZero = min(t.firstZero, t.before+t.after), t.before+t.after
			}
			if t.signLeads = t.signLeads || hasSign && !hasPoint && !hasShift; hasPoint {
				t.after++
			} else if t.before++; hasShift {
				t.shift++
			}
		case ".", "D", "V":
			refuse(hasPoint && n.keyword != "V", "multiple decimal points")
			refuse(hasPoint || hasShift, `cannot use "V" and decimal point together`)
			hasPoint, hasShift = n.keyword != "V", n.keyword == "V"
		case "S":
			refuse(hasSign, `cannot use "S" twice`)
			hasSign = true
		}
		t.nodes = append(t.nodes, n)
		if !t.has(n.keyword) {
			t.keywords = append(t.keywords, n.keyword)
		}
	}
	refuse(hasSign && t.has("PL", "MI", "SG", "PR"), `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`)
	refuse(t.has("PR") && t.has("PL", "MI", "SG"), `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`)
	refuse(t.has("EEEE") && t.has("FM", "S", "PL", "MI", "SG", "PR", "RN", "V", "B"), `"EEEE" is incompatible with other formats`)
	return t
}
