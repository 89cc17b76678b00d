package main

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

type answer [][]cell

type cell struct {
	text string
	null bool
	kind cellKind // known for DuckDB's cells only
}

type cellKind uint8

const (
	plainText cellKind = iota
	exactNumber
	singleFloat
	doubleFloat
	roundedNumber // Spark's, which keeps six decimals of a quotient
)

func (c cell) String() string {
	if c.null {
		return "NULL"
	}
	return c.text
}

// matches compares one of DuckDB's cells with gpgo's. DuckDB averages and
// divides in floats, so those agree only to some digits.
func (c cell) matches(got cell, slack float64) bool {
	switch {
	case c.null || got.null || c.kind == plainText || c.text == got.text:
		return c.null == got.null && c.text == got.text
	case c.kind == exactNumber:
		a, aValid := new(big.Rat).SetString(c.text)
		b, bValid := new(big.Rat).SetString(got.text)
		return aValid && bValid && a.Cmp(b) == 0
	}
	a, _ := strconv.ParseFloat(c.text, 64)
	b, err := strconv.ParseFloat(got.text, 64)
	tolerance := 1e-9
	if c.kind == singleFloat {
		tolerance = 1e-6
	}
	if c.kind == roundedNumber {
		slack = 1e-6
	}
	return err == nil && math.Abs(a-b) <= tolerance*max(math.Abs(a), 1e-3)+slack
}

// compare checks gpgo's answer. Rows that ORDER BY leaves tied may come in any
// order, which it cannot tell from a wrong order, so it reports either as reordered.
func compare(want, got answer, slack float64) (reordered bool, err error) {
	if len(want) != len(got) {
		return false, fmt.Errorf("%d rows, want %d", len(got), len(want))
	}
	unmatched := slices.Clone(got)
	for i, row := range want {
		at := slices.IndexFunc(unmatched, func(other []cell) bool {
			return slices.EqualFunc(row, other, func(a, b cell) bool { return a.matches(b, slack) })
		})
		if at < 0 {
			return false, fmt.Errorf("row %d is %s, want %s", i+1, showRow(got[i]), showRow(row))
		}
		reordered = reordered || at > 0
		copy(unmatched[1:], unmatched[:at])
		unmatched = unmatched[1:]
	}
	return reordered, nil
}

func showRow(row []cell) string {
	texts := make([]string, len(row))
	for i, c := range row {
		texts[i] = c.String()
	}
	return strings.Join(texts, "|")
}
