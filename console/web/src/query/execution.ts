import { type Cells, type Column, type Failure, type RunEvent, failureOf, run } from "../api";
import { CSVFile } from "./csv";

export interface Result {
  columns: Column[];
  rows: Cells[];
  /** Counts the rows that the server left out too. It is undefined until the statement has succeeded. */
  count?: number;
}

/** The most notices and results that are kept of one script. */
const mostKept = 200;

/** What a script has given so far. */
export class Execution {
  readonly started = performance.now();
  /** Is set once it has ended. */
  took?: number;
  pid?: number;
  readonly results: Result[] = [];
  readonly tags: string[] = [];
  readonly notices: Failure[] = [];
  failure?: Failure;
  transaction: RunEvent["transaction"];
  private current?: Result;
  private file?: CSVFile;

  /** If it downloads, the last result goes whole to a file, and only its start to the page. */
  constructor(
    readonly sql: string,
    private readonly downloads: boolean,
  ) {}

  async run(onChange: () => void) {
    try {
      for await (const event of run(this.sql, !this.downloads)) {
        this.apply(event);
        onChange();
      }
      if (!this.transaction) this.failure ??= { message: "The connection was lost.", hint: "Check whether the statement took effect." };
    } catch (error) {
      this.failure = failureOf(error);
    }
    if (!this.failure) this.file?.download();
    this.file = undefined;
    this.took = performance.now() - this.started;
    onChange();
  }

  private apply(event: RunEvent) {
    const keep = <Item>(list: Item[], item: Item) => list.push(item) > mostKept && list.shift();
    this.pid ??= event.pid;
    this.failure ??= event.error;
    this.transaction = event.transaction;
    if (event.notice) keep(this.notices, event.notice);
    if (event.columns) {
      this.current = { columns: event.columns, rows: [] };
      keep(this.results, this.current);
      if (this.downloads) this.file = new CSVFile(event.columns);
    }
    if (event.rows && this.current) {
      this.file?.add(event.rows);
      if (!this.downloads || this.current.rows.length === 0) this.current.rows.push(...event.rows);
    }
    if (event.tag) {
      this.tags.push(event.tag);
      if (this.current) this.current.count = event.count ?? 0;
      this.current = undefined;
    }
  }
}
