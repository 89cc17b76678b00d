package template

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

var numberKeywords = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// Number is a template for numbers.
type Number struct {
	nodes []node
	// before and after count the digits around the point; shift those after V.
	before, after, shift int
	// firstZero and lastZero are the positions among the digits of the outermost 0s.
	firstZero, lastZero int
	signLeads           bool // S stands before some digit
}

func (t *Number) has(keywords ...string) bool {
	return slices.ContainsFunc(t.nodes, func(n node) bool { return slices.Contains(keywords, n.keyword) })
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
			if t.signLeads = t.signLeads || hasSign && !hasPoint; hasPoint {
				t.after++
			} else if t.before++; hasShift {
				t.shift++
			}
		case ".", "D", "V":
			refuse(hasPoint && n.keyword != "V", "multiple decimal points")
			refuse(hasPoint || hasShift, `cannot use "V" and decimal point together`)
			hasPoint, hasShift, t.signLeads = n.keyword != "V", n.keyword == "V", t.signLeads || hasSign
		case "S":
			refuse(hasSign, `cannot use "S" twice`)
			hasSign = true
		}
		t.nodes = append(t.nodes, n)
	}
	refuse(hasSign && t.has("PL", "MI", "SG", "PR"), `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`)
	refuse(t.has("PR") && t.has("PL", "MI", "SG"), `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`)
	refuse(t.has("EEEE") && t.has("FM", "S", "PL", "MI", "SG", "PR", "RN", "V", "B"), `"EEEE" is incompatible with other formats`)
	return t
}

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

// Append appends n with at most that many significant digits, if it is positive.
func (t *Number) Append(dst []byte, n decimal.Number, significant int) []byte {
	if t.has("EEEE") {
		return t.appendScientific(dst, n)
	}
	after := t.after
	if significant > 0 && n.IsFinite() {
		after = min(after, max(significant-max(n.WholeDigits(), 1), 0))
	}
	n = n.Mul(decimal.FromBig(decimal.New(1, 0).Big(t.shift), 0)).Round(after)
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
			if after > 0 || len(whole) > t.before {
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

// Parse reads a number. Each part of the template takes one character, if it fits.
func (t *Number) Parse(text string) decimal.Number {
	if t.has("EEEE", "RN") {
		panic(pgerr.Unsupported(`"EEEE" or "RN" for input`))
	}
	sign, digits, decimals := " ", "", -1
	take := func(set string) (c string) {
		if text != "" && strings.Contains(set, text[:1]) {
			c, text = text[:1], text[1:]
		}
		return c
	}
	takeSign := func(set string) {
		if c := take(set); c == "-" || c == "<" {
			sign = "-"
		}
	}
	skip := func(characters int) {
		for ; characters > 0 && text != "" && !strings.Contains("0123456789.,+-", text[:1]); characters-- {
			_, size := utf8.DecodeRuneInString(text)
			text = text[size:]
		}
	}
	for _, n := range t.nodes {
		switch n.keyword {
		case "0", "9", ".", "D":
			if take(" "); digits == "" {
				takeSign("+-<")
			}
			if c := take("0123456789"); c != "" && decimals < t.after {
				if digits += c; decimals >= 0 {
					decimals++
				}
			} else if c == "" && t.has(".", "D") && decimals < 0 && take(".") != "" {
				digits, decimals = digits+".", 0
			} else if c == "" && text != "" {
				if takeSign("+-"); sign == " " {
					_, size := utf8.DecodeRuneInString(text)
					text = text[size:]
				}
			}
			if digits != "" && t.has("S", "MI", "PL", "SG") {
				takeSign("+-")
			}
		case ",", "G":
			take(",")
		case "MI", "PL", "SG":
			if takeSign("+-"); sign == " " {
				skip(1)
			}
		case "TH":
			skip(2)
		case "L":
			skip(1)
		case "":
			_, size := utf8.DecodeRuneInString(text)
			text = text[size:]
		}
	}
	n, err := decimal.Parse([]byte(sign + digits))
	if err != nil {
		panic(pgerr.From(err))
	}
	if t.shift > 0 {
		return n.Mul(decimal.New(10, 0).Pow(decimal.New(int64(-t.shift), 0)))
	}
	return n
}
