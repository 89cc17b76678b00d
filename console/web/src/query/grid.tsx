import { useRef, useState } from "preact/hooks";
import { count } from "../format";
import { useSize } from "../hooks";
import type { Result } from "./execution";

const rowHeight = 26;
/** A cell shows no more. The rest is in the panel below the grid. */
const longestCell = 200;

/** Returns each column's width in characters, from the first rows and the last. */
function widthsOf({ columns, rows }: Result): number[] {
  const sample = [...rows.slice(0, 100), ...rows.slice(-20)];
  return columns.map((column, i) => Math.min(Math.max(column.name.length, 4, ...sample.map((row) => row[i]?.length ?? 0)), 48) + 3);
}

const moves: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-20, 0],
  PageDown: [20, 0],
  Home: [-Infinity, 0],
  End: [Infinity, 0],
};

/** Draws only the rows that are in sight. */
export function Grid({ result }: { result: Result }) {
  const { columns, rows } = result;
  const element = useRef<HTMLDivElement>(null);
  const { height } = useSize(element);
  const [top, setTop] = useState(0);
  const [chosen, setChosen] = useState<{ row: number; column: number }>();
  const first = Math.max(Math.floor(top / rowHeight) - 5, 0);
  const visible = rows.slice(first, first + Math.ceil(height / rowHeight) + 10);
  const gridTemplateColumns = [count(rows.length).length + 3, ...widthsOf(result)].map((width) => `${width}ch`).join(" ");

  function move(event: KeyboardEvent) {
    const [down, right] = moves[event.key] ?? [];
    if (down === undefined || right === undefined || rows.length === 0) return;
    event.preventDefault();
    const within = (n: number, length: number) => Math.min(Math.max(n, 0), length - 1);
    const row = within((chosen?.row ?? -1) + down, rows.length);
    const column = within((chosen?.column ?? 0) + right, columns.length);
    setChosen({ row, column });
    const grid = element.current!;
    grid.querySelectorAll("[role=columnheader]")[column + 1]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const room = 5 * rowHeight; // for the header, and the panel that may open
    grid.scrollTop = Math.min(Math.max(grid.scrollTop, row * rowHeight + room - grid.clientHeight), row * rowHeight);
  }

  return (
    <>
      <div
        class="grid code"
        role="grid"
        aria-label="Rows"
        aria-rowcount={rows.length + 1}
        tabIndex={0}
        ref={element}
        onKeyDown={move}
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      >
        <div style={{ height: `${(rows.length + 1) * rowHeight}px` }}>
          <div role="row" class="head" style={{ gridTemplateColumns }}>
            <span role="columnheader" aria-label="Row" />
            {columns.map((column) => (
              <span role="columnheader" class={column.kind} title={column.name}>
                {column.name}
              </span>
            ))}
          </div>
          <div style={{ height: `${first * rowHeight}px` }} />
          {visible.map((cells, i) => (
            <div role="row" key={first + i} aria-rowindex={first + i + 2} style={{ gridTemplateColumns }}>
              <span role="rowheader" class="number faint">
                {count(first + i + 1)}
              </span>
              {cells.map((cell, column) => (
                <span
                  role="gridcell"
                  class={cell === null ? `${columns[column]?.kind} null` : columns[column]?.kind}
                  aria-selected={chosen?.row === first + i && chosen.column === column}
                  onClick={() => setChosen({ row: first + i, column })}
                >
                  {cell?.slice(0, longestCell) ?? "NULL"}
                </span>
              ))}
            </div>
          ))}
        </div>
      </div>
      {chosen && (
        <pre class="value" tabIndex={0} aria-label="Chosen value" aria-live="polite">
          {rows[chosen.row]?.[chosen.column] ?? "NULL"}
        </pre>
      )}
    </>
  );
}
