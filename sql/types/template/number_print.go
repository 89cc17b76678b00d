package template

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/types/decimal"
)

// numberPrinter writes one number.
type numberPrinter struct {
	*Number
	out                []byte
	negative, unpadded bool
	// digits has a byte for each digit of the template: a space where the number has none.
	digits      string
	position    int
	started     bool // a digit has been written
	signWritten bool
}

// Append appends n. If it stands for a float, significant is how many digits that has, and otherwise zero.
func (t *Number) Append(dst []byte, n decimal.Number, significant int) []byte {
	if t.has("EEEE") {
		return t.appendScientific(dst, n)
	}
	after := t.after
	if significant > 0 && n.IsFinite() {
		after = min(after, max(significant-max(n.WholeDigits(), 1), 0))
	} else if significant > 0 {
		after = min(after, max(significant-len(n.Abs().String()), 0))
	}
	if n = n.Mul(decimal.FromBig(decimal.New(1, 0).Big(t.shift), 0)); significant > 0 && n.IsFinite() {
		n, _ = decimal.Parse(strconv.AppendFloat(nil, n.Float(), 'f', after, 64)) // a float's halves go to even
	}
	n = n.Round(after)
	p := numberPrinter{Number: t, out: dst, negative: n.Sign() < 0, unpadded: t.has("FM"), signWritten: t.has("MI", "SG")}
	whole, fraction, _ := strings.Cut(n.Abs().String(), ".")
	if p.digits = fmt.Sprintf("%*s%s", t.before, whole, fraction); len(whole) > t.before {
		p.digits = strings.Repeat("#", t.before+after)
	} else if kept := max(len(strings.TrimRight(fraction, "0")), t.lastZero+1-t.before); p.unpadded {
		p.digits = p.digits[:t.before+min(kept, len(fraction))]
	}
	if whole == "0" && t.before > 0 && t.after > 0 && len(p.digits) > t.before {
		p.digits = p.digits[:t.before-1] + " " + p.digits[t.before:]
	}
	for _, node := range t.nodes {
		switch node.keyword {
		case "RN":
			p.roman(node, n)
		case "TH":
			if !p.negative && !t.has(".", "D", "RN") && len(whole) <= t.before {
				p.write(inCaseOf(node.text, ordinalSuffix(whole)))
			}
		case ".", "D":
			if after > 0 && !n.IsNaN() || len(whole) > t.before {
				p.writeSign()
				p.write(".")
			}
		default:
			p.node(node)
		}
	}
	return p.out
}

func (p *numberPrinter) write(text string) { p.out = append(p.out, text...) }

// writeIf writes text, or else a blank unless the template has FM.
func (p *numberPrinter) writeIf(condition bool, text string) {
	if condition {
		p.write(text)
	} else if !p.unpadded {
		p.write(" ")
	}
}

func (p *numberPrinter) sign() string {
	if p.negative {
		return "-"
	}
	return "+"
}

// writeSign writes the sign that stands directly before the number.
func (p *numberPrinter) writeSign() {
	switch {
	case p.signWritten:
	case p.signLeads:
		p.write(p.sign())
	case p.has("PR"):
		p.writeIf(p.negative, "<")
	case !p.has("S"):
		p.writeIf(p.negative, "-")
	}
	p.signWritten = true
}

func (p *numberPrinter) node(n node) {
	switch n.keyword {
	case "":
		p.write(n.text)
	case "0", "9":
		p.digit()
	case ",", "G":
		p.writeIf(p.started, ",")
	case "L":
		p.write(" ")
	case "MI":
		p.writeIf(p.negative, "-")
	case "PL":
		p.writeIf(!p.negative, "+")
	case "SG":
		p.write(p.sign())
	}
}

func (p *numberPrinter) digit() {
	if p.position++; p.position <= len(p.digits) {
		digit := p.digits[p.position-1 : p.position]
		if digit == " " && p.position > p.firstZero {
			digit = "0"
		}
		if p.started = p.started || digit != " "; p.started {
			p.writeSign()
		}
		p.writeIf(p.started, digit)
	}
	switch {
	case p.position < p.before+p.after:
	case p.has("PR"):
		p.writeIf(p.negative, ">")
	case p.has("S") && !p.signLeads:
		p.write(p.sign())
	}
}

func (p *numberPrinter) roman(n node, value decimal.Number) {
	const width = 15
	numeral := strings.Repeat("#", width)
	if whole, ok := value.Int64(); ok && whole >= 1 && whole <= 3999 {
		numeral = inCaseOf(n.text, roman(int(whole)))
	}
	if !p.unpadded {
		numeral = fmt.Sprintf("%*s", width, numeral)
	}
	p.write(numeral)
}

func (t *Number) appendScientific(dst []byte, n decimal.Number) []byte {
	if !n.IsFinite() {
		return fmt.Appendf(dst, " %s.%s", strings.Repeat("#", t.before), strings.Repeat("#", t.after+4))
	}
	exponent := 0
	if n.Sign() != 0 {
		exponent = n.WholeDigits() - 1
	}
	if n.Sign() >= 0 {
		dst = append(dst, ' ')
	}
	return fmt.Appendf(dst, "%se%+03d", decimal.FromBig(n.Big(0), n.Scale()+exponent).Round(t.after), exponent)
}
