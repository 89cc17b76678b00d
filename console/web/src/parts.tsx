// What all pages are made of.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Failure } from "./api";
import { count, percent } from "./format";
import type { Answer } from "./hooks";

export function Problem({ failure, children }: { failure: Failure; children?: ComponentChildren }) {
  return (
    <div class="problem" role="alert">
      <p>
        <strong>{failure.message}</strong> {failure.code && <span class="badge">{failure.code}</span>}
      </p>
      {[failure.detail, failure.hint, failure.where].map((text) => text && <p>{text}</p>)}
      {children}
    </div>
  );
}

export function Note({ children }: { children: ComponentChildren }) {
  return <p class="note">{children}</p>;
}

interface LoadedProps<Row> {
  answer: Answer<Row>;
  /** Says what to do if there are no rows. */
  empty: ComponentChildren;
  children: (rows: Row[]) => ComponentChildren;
}

/** Shows a query's rows, or why there are none. */
export function WhenLoaded<Row>({ answer: { rows, failure, reload }, empty, children }: LoadedProps<Row>) {
  return (
    <>
      {failure && (
        <Problem failure={failure}>
          <button onClick={reload}>Try again</button>
        </Problem>
      )}
      {!rows && !failure && <Note>Loading…</Note>}
      {rows && (rows.length > 0 ? children(rows) : <Note>{empty}</Note>)}
    </>
  );
}

export function Section({ title, actions, children }: { title: string; actions?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        {actions}
      </header>
      {children}
    </section>
  );
}

export function Bar({ share, label }: { share: number; label: string }) {
  return (
    <span class="bar" role="img" aria-label={`${label}: ${percent(share)}`}>
      <span style={{ width: percent(Math.min(share, 1)) }} />
    </span>
  );
}

/** One line of some text, all of which is in its tooltip. */
export function Clipped({ text, code }: { text: string; code?: boolean }) {
  return (
    <span class={code ? "clipped code" : "clipped"} title={text}>
      {text}
    </span>
  );
}

export function Choice<Value extends string>(props: {
  label: string;
  value: Value;
  options: Record<Value, string>;
  onChange: (value: Value) => void;
}) {
  return (
    <div class="choice" role="group" aria-label={props.label}>
      {(Object.keys(props.options) as Value[]).map((value) => (
        <button aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {props.options[value]}
        </button>
      ))}
    </div>
  );
}

export interface TableColumn<Row> {
  title: string;
  show: (row: Row) => ComponentChildren;
  /** Makes it a column of numbers, by which the table can be sorted, the largest first. */
  sortBy?: (row: Row) => number;
  /** Takes the width that the others leave. */
  wide?: boolean;
}

export function numeric<Row>(title: string, value: (row: Row) => number | null, format: (n: number) => string = count): TableColumn<Row> {
  const show = (row: Row) => {
    const n = value(row);
    return n === null ? "" : format(n);
  };
  return { title, show, sortBy: (row) => value(row) ?? -1 };
}

interface TableProps<Row> {
  rows: Row[];
  columns: TableColumn<Row>[];
  keyOf: (row: Row) => string | number;
  sortedBy?: string;
  /** How many rows it shows at first. */
  first?: number;
}

export function Table<Row>({ rows, columns, keyOf, sortedBy, first = 15 }: TableProps<Row>) {
  const [order, setOrder] = useState(sortedBy);
  const [limit, setLimit] = useState(first);
  const sortBy = columns.find((column) => column.title === order)?.sortBy;
  const sorted = sortBy ? [...rows].sort((a, b) => sortBy(b) - sortBy(a)) : rows;
  const classOf = (column: TableColumn<Row>) => (column.wide ? "wide" : column.sortBy ? "number" : undefined);
  return (
    <>
      <div class="scrolls" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th class={classOf(column)} aria-sort={column.title === order ? "descending" : undefined}>
                  {column.sortBy ? <button onClick={() => setOrder(column.title)}>{column.title}</button> : column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sorted.slice(0, limit).map((row) => (
              <tr key={keyOf(row)}>
                {columns.map((column) => (
                  <td class={classOf(column)} data-title={column.title}>
                    {column.show(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > limit && (
        <button class="more" onClick={() => setLimit(limit * 4)}>
          Show more of the {count(rows.length)}
        </button>
      )}
    </>
  );
}
