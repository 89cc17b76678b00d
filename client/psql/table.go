package psql

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"golang.org/x/text/width"
)

// Layout is how rows are printed. The zero Layout is psql's default.
type Layout struct {
	Null                            string
	Unaligned, TuplesOnly, Expanded bool
}

type result struct {
	columns []column
	rows    [][]*string
}

type column struct {
	name    string
	numeric bool
}

var numericTypes = []uint32{
	pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID, pgtype.OIDOID, pgtype.XIDOID,
}

func newResult(description *pgproto3.RowDescription) *result {
	r := new(result)
	for _, f := range description.Fields {
		r.columns = append(r.columns, column{string(f.Name), slices.Contains(numericTypes, f.DataTypeOID)})
	}
	return r
}

func (r *result) add(data *pgproto3.DataRow) {
	row := make([]*string, len(data.Values))
	for i, value := range data.Values {
		if value != nil {
			row[i] = new(string(value))
		}
	}
	r.rows = append(r.rows, row)
}

func (l Layout) format(r result) string {
	var names []string
	for _, c := range r.columns {
		names = append(names, c.name)
	}
	rows := make([][]string, len(r.rows))
	for i, row := range r.rows {
		for _, value := range row {
			if value == nil {
				value = &l.Null
			}
			rows[i] = append(rows[i], *value)
		}
	}
	footer := fmt.Sprintf("(%d rows)\n", len(rows))
	if l.TuplesOnly {
		footer = ""
	} else if len(rows) == 1 {
		footer = "(1 row)\n"
	}
	var out strings.Builder
	switch {
	case l.Unaligned:
		if !l.TuplesOnly {
			rows = slices.Insert(rows, 0, names)
		}
		for _, row := range rows {
			out.WriteString(strings.Join(row, "|") + "\n")
		}
		return out.String() + footer
	case l.Expanded && len(rows) > 0:
		writeExpanded(&out, names, rows)
		return out.String() + "\n"
	case !l.Expanded:
		l.writeAligned(&out, r.columns, names, rows)
	}
	return out.String() + footer + "\n"
}

func (l Layout) writeAligned(out *strings.Builder, columns []column, names []string, rows [][]string) {
	widths := make([]int, len(columns))
	for _, row := range append([][]string{names}, rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], cellWidth(cell))
		}
	}
	if !l.TuplesOnly {
		writeRow(out, names, widths, true, func(_, spare int) int { return spare / 2 })
		rules := make([]string, len(widths))
		for i, w := range widths {
			rules[i] = strings.Repeat("-", w)
		}
		out.WriteString("-" + strings.Join(rules, "-+-") + "-\n")
	}
	for _, row := range rows {
		writeRow(out, row, widths, false, func(i, spare int) int {
			if columns[i].numeric {
				return spare
			}
			return 0
		})
	}
}

// writeRow writes cells side by side, with a plus where one goes on in the next
// line. indent says how much of a cell's spare width comes before it.
func writeRow(out *strings.Builder, row []string, widths []int, padLast bool, indent func(column, spare int) int) {
	cells, height := make([][]string, len(row)), 0
	for i, cell := range row {
		cells[i] = cellLines(cell)
		height = max(height, len(cells[i]))
	}
	for line := range height {
		for i, lines := range cells {
			text, before := "", 0
			if line < len(lines) {
				text = lines[line]
				before = indent(i, widths[i]-displayWidth(text))
			}
			out.WriteString(strings.Repeat(" ", 1+before) + text)
			after := strings.Repeat(" ", widths[i]-displayWidth(text)-before)
			last := i == len(cells)-1
			if line+1 < len(lines) {
				out.WriteString(after + "+")
			} else if !last || padLast {
				out.WriteString(after + " ")
			}
			if !last {
				out.WriteByte('|')
			}
		}
		out.WriteByte('\n')
	}
}

func writeExpanded(out *strings.Builder, names []string, rows [][]string) {
	widths := make([]int, 2)
	for _, row := range rows {
		for i, cell := range row {
			widths[0], widths[1] = max(widths[0], cellWidth(names[i])), max(widths[1], cellWidth(cell))
		}
	}
	rule := strings.Repeat("-", widths[0]) + "-+-" + strings.Repeat("-", widths[1])
	for n, row := range rows {
		label := fmt.Sprintf("-[ RECORD %d ]", n+1)
		out.WriteString(label + rule[min(len(label), len(rule)):] + "\n")
		var record strings.Builder
		for i, cell := range row {
			writeRow(&record, []string{names[i], cell}, widths, false, func(_, _ int) int { return 0 })
		}
		for line := range strings.Lines(record.String()) {
			out.WriteString(line[1:])
		}
	}
}

// cellLines cuts a value into lines, and makes its control characters visible.
func cellLines(cell string) []string {
	lines := strings.Split(cell, "\n")
	for i, line := range lines {
		if !strings.ContainsFunc(line, unicode.IsControl) {
			continue
		}
		var shown []byte
		for _, r := range line {
			switch {
			case r == '\t':
				shown = append(shown, "        "[displayWidth(string(shown))%8:]...)
			case r == '\r':
				shown = append(shown, `\r`...)
			case !unicode.IsControl(r):
				shown = append(shown, string(r)...)
			case r <= unicode.MaxASCII:
				shown = fmt.Appendf(shown, `\x%02X`, r)
			default:
				shown = fmt.Appendf(shown, `\u%04X`, r)
			}
		}
		lines[i] = string(shown)
	}
	return lines
}

func cellWidth(cell string) (widest int) {
	for _, line := range cellLines(cell) {
		widest = max(widest, displayWidth(line))
	}
	return widest
}

// displayWidth returns the columns that text takes on a terminal.
func displayWidth(text string) (columns int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
