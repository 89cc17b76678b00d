package builtin

import (
	"cmp"
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/types/template"
)

func init() {
	register("Formatting",
		fn("to_char", "A time or an interval, by a template.", "to_char(timestamp '2002-04-20 17:31:12', 'FMDay DDth HH12:MI AM')", "Saturday 20th 05:31 PM",
			kernel.F3("timestamp, text -> text", func(r *row, dst buf, ts int64) kernel.Maybe[buf] { return formatTimestamp(r, dst, ts, nil) }, stable),
			kernel.F3("timestamptz, text -> text", func(r *row, dst buf, ts int64) kernel.Maybe[buf] {
				return formatTimestamp(r, dst, ts, r.Format().TimeZone)
			}, stable),
			kernel.F3("interval, text -> text", func(r *row, dst buf, v interval) kernel.Maybe[buf] {
				return kernel.If[buf](timeTemplate(r).AppendInterval(dst, v), !v.IsInf() && r.Text(1) != "")
			}, stable)),
		fn("to_char", "A number, by a template.", "to_char(-1234.5, 'FM9,999.00')", "-1,234.50",
			kernel.F3("numeric, text -> text", func(r *row, dst buf, n number) buf { return numberTemplate(r).Append(dst, n, 0) }, stable),
			formatInt("int4"), formatInt("int8"), formatFloat("float4", 6), formatFloat("float8", 15)),
		fn("to_date", "Reads a date by a template.", "to_date('05 Dec 2000', 'DD Mon YYYY')", "2000-12-05",
			kernel.F2("text, text -> date", func(r *row, text string) int64 {
				date, _, _ := timeTemplate(r).Parse(text)
				if !datetime.ValidDate(date) {
					panic(timeOverflow(`date out of range: "%s"`, text))
				}
				return date
			}, stable)),
		fn("to_timestamp", "Reads an instant by a template.", "to_timestamp('2000/12/05 1:30 pm', 'YYYY/MM/DD HH:MI am')", "2000-12-05 13:30:00+00",
			kernel.F2("text, text -> timestamptz", func(r *row, text string) int64 {
				date, clock, zone := timeTemplate(r).Parse(text)
				return datetime.Checked(datetime.FromLocal(datetime.Join(date, clock), cmp.Or(zone, r.Format().TimeZone)))
			}, stable)),
		fn("to_number", "Reads a number by a template.", "to_number('12,454.8-', '99G999D9S')", "-12454.8",
			kernel.F3("text, text -> numeric", func(r *row, text, by string) kernel.Maybe[number] {
				if by == "" {
					return kernel.Maybe[number]{}
				}
				return kernel.If(numberTemplate(r).Parse(text), true)
			}, stable)),
	)
}

func timeTemplate(r *row) template.Time { return kernel.Memo(r.Call, r.Text(1), template.CompileTime) }

func numberTemplate(r *row) *template.Number {
	return kernel.Memo(r.Call, r.Text(1), template.CompileNumber)
}

func formatTimestamp(r *row, dst buf, ts int64, zone *time.Location) kernel.Maybe[buf] {
	if datetime.IsInf(ts) || r.Text(1) == "" {
		return kernel.Maybe[buf]{}
	}
	return kernel.If[buf](timeTemplate(r).AppendTimestamp(dst, ts, zone), true)
}

func formatInt(typeName string) overload {
	return kernel.F3(typeName+", text -> text", func(r *row, dst buf, n int64) buf { return numberTemplate(r).Append(dst, decimal.New(n, 0), 0) }, stable)
}

// formatFloat rounds the float's binary value, so that 2.675 is a little less than it looks.
func formatFloat(typeName string, significant int) overload {
	const exactDigits = 40
	return kernel.F3(typeName+", text -> text", func(r *row, dst buf, x float64) buf {
		return numberTemplate(r).Append(dst, decimal.FromFloat(x, exactDigits), significant)
	}, stable)
}
