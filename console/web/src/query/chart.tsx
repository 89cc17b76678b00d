import { useMemo, useState } from "preact/hooks";
import type { Cells, Column } from "../api";
import { count } from "../format";
import { Choice, Clipped, Note } from "../parts";
import { Plot, mostSeries } from "../plot";
import type { Result } from "./execution";

const mostBars = 500;

/** Returns a number or a time's Unix seconds, or null. A time is taken as it is written, without its zone. */
function valueOf(cell: string | null | undefined, column: Column): number | null {
  if (cell === null || cell === undefined) return null;
  const [, day, time = "00:00:00"] = /^(\d{4}-\d\d-\d\d)(?: ([\d:.]+))?(?!.* BC)/.exec(cell) ?? [];
  const value = column.kind === "time" ? Date.parse(`${day}T${time}Z`) / 1000 : Number(cell);
  return Number.isFinite(value) ? value : null;
}

function plotted({ columns, rows }: Result, across: number, upward: number[], bars: boolean) {
  const xColumn = columns[across]!;
  const xOf = (row: Cells) => valueOf(row[across], xColumn);
  const isNamed = bars || xColumn.kind === "text";
  const shown = isNamed
    ? rows.slice(0, bars ? mostBars : undefined)
    : rows
        .map((row) => ({ row, x: xOf(row) }))
        .filter(({ x }) => x !== null)
        .sort((a, b) => a.x! - b.x!)
        .map(({ row }) => row);
  return {
    x: shown.map((row, i) => (isNamed ? i : xOf(row)!)),
    xLabel: xColumn.name,
    names: isNamed ? shown.map((row) => row[across] ?? "NULL") : undefined,
    isTime: !isNamed && xColumn.kind === "time",
    series: upward.map((i) => ({ label: columns[i]!.name, values: shown.map((row) => valueOf(row[i], columns[i]!)) })),
  };
}

export function Chart({ result }: { result: Result }) {
  const { columns, rows } = result;
  const numbers = columns.flatMap((column, i) => (column.kind === "number" ? [i] : []));
  const [across, setAcross] = useState(0);
  const [upward, setUpward] = useState(numbers.filter((i) => i > 0 || columns.length === 1).slice(0, 1));
  const [form, setForm] = useState<"line" | "bars">(columns[0]?.kind === "text" ? "bars" : "line");
  const plot = useMemo(() => numbers.length > 0 && plotted(result, across, upward, form === "bars"), [rows.length, across, upward, form]);
  if (!plot) return <Note>A chart needs a column of numbers. Add one to the query, such as count(*).</Note>;

  const toggle = (i: number) => setUpward(upward.includes(i) ? upward.filter((other) => other !== i) : [...upward, i].slice(-mostSeries));
  return (
    <div class="chart">
      <div class="tools">
        <Choice label="Form" value={form} options={{ line: "Line", bars: "Bars" }} onChange={setForm} />
        <label>
          Across
          <select value={across} onChange={(event) => setAcross(Number(event.currentTarget.value))}>
            {columns.map((column, i) => (
              <option value={i}>{column.name}</option>
            ))}
          </select>
        </label>
        {numbers.map((i) => (
          <label>
            <input type="checkbox" checked={upward.includes(i)} onChange={() => toggle(i)} />
            <Clipped text={columns[i]!.name} />
          </label>
        ))}
      </div>
      {plot.x.length < rows.length && (
        <Note>
          This shows {count(plot.x.length)} of {count(rows.length)} rows.{" "}
          {form === "bars" ? "Group them in the query, or draw a line." : "The others have no value across."}
        </Note>
      )}
      {upward.length === 0 ? (
        <Note>Tick a column to draw.</Note>
      ) : (
        <Plot label="Chart of the result" {...plot} inUTC bars={form === "bars"} height={300} />
      )}
    </div>
  );
}
