package template

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// numberParser reads text by a template, each of whose parts takes about one character.
type numberParser struct {
	*Number
	rest            string
	sign            string
	whole, fraction string
	sawPoint        bool
}

// Parse reads a number.
func (t *Number) Parse(text string) decimal.Number {
	if t.has("EEEE", "RN") {
		panic(pgerr.Unsupported(`"EEEE" or "RN" for input`))
	}
	p := numberParser{Number: t, rest: text}
	for _, n := range t.nodes {
		p.node(n)
	}
	digits := p.whole
	if p.fraction != "" {
		digits += "." + p.fraction
	}
	n, err := decimal.Parse([]byte(cmp.Or(p.sign, " ") + digits))
	if err == nil {
		n, err = n.Fit(t.before+len(p.fraction), len(p.fraction))
	}
	if err != nil {
		panic(pgerr.From(err))
	}
	if t.shift > 0 {
		return n.Mul(decimal.New(10, 0).Pow(context.Background(), decimal.New(int64(-t.shift), 0)))
	}
	return n
}

// signSets has the signs that each keyword for one reads.
var signSets = map[string]string{"MI": "-", "PL": "+", "SG": "+-"}

func (p *numberParser) node(n node) {
	switch n.keyword {
	case "0", "9", ".", "D":
		p.digit(n.keyword == "0" || n.keyword == "9")
	case ",", "G":
		if !p.has("FM") {
			p.take(",")
		}
	case "MI", "PL", "SG":
		if p.at(signSets[n.keyword]) {
			p.sign = p.take("+-")
		} else {
			p.skipText(1)
		}
	case "TH":
		if !p.has(".", "D") {
			p.skipText(2)
		}
	case "L":
		p.skipText(1)
	case "":
		p.skip()
	}
}

const decimalDigits = "0123456789"

// digit reads a digit or the point, with a sign on either side, or else passes over a character.
func (p *numberParser) digit(mayBeSigned bool) {
	if p.take(" "); mayBeSigned && p.sign+p.whole+p.fraction == "" {
		if p.sign = p.take("+-"); p.sign == "" && p.has("PR") && p.take("<") != "" {
			p.sign = "-"
		}
	}
	switch {
	case p.at(decimalDigits) && !p.sawPoint:
		p.whole += p.take(decimalDigits)
	case p.at(decimalDigits) && len(p.fraction) < p.after:
		p.fraction += p.take(decimalDigits)
	case p.at(".") && !p.sawPoint && p.has(".", "D"):
		p.sawPoint = true
		p.skip()
	case p.at("+-") && p.awaitsSign() && p.has("MI", "PL", "SG"):
		p.sign = p.take("+-")
		return
	default:
		p.skip()
		return
	}
	if p.awaitsSign() && p.has("S") {
		p.sign = p.take("+-")
	}
}

func (p *numberParser) awaitsSign() bool { return p.sign == "" && p.whole+p.fraction != "" }

func (p *numberParser) at(set string) bool { return p.rest != "" && strings.Contains(set, p.rest[:1]) }

// take reads the next character if it is in a set.
func (p *numberParser) take(set string) (c string) {
	if p.at(set) {
		c, p.rest = p.rest[:1], p.rest[1:]
	}
	return c
}

func (p *numberParser) skip() {
	_, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
}

// skipText passes over some characters, unless they could be part of the number.
func (p *numberParser) skipText(characters int) {
	for ; characters > 0 && !p.at(decimalDigits+".,+-"); characters-- {
		p.skip()
	}
}
