import Papa from "papaparse";
import type { Cells, Column } from "../api";

/** What a spreadsheet would take for a formula. A number with a sign is none. */
const formula = /^(?![-+][\d.,]+(e[-+]?\d+)?$)(\s*[-+=@]|[\t\r])/i;

/** A CSV file in the making. An apostrophe precedes any formula, and an empty text is quoted, unlike NULL. */
export class CSVFile {
  private readonly parts: Blob[] = [new Blob(["\ufeff"])]; // by which Excel knows UTF-8

  constructor(columns: Column[]) {
    this.add([columns.map((column) => column.name)]);
  }

  add(rows: Cells[]) {
    // Some spreadsheets split at semicolons or tabs, and would find a new cell within an unquoted one.
    const quotes = (cell: unknown) => cell === "" || /[;\t]/.test(String(cell));
    if (rows.length > 0) this.parts.push(new Blob([Papa.unparse(rows, { escapeFormulae: formula, quotes }), "\r\n"]));
  }

  download() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(this.parts, { type: "text/csv" }));
    link.download = "result.csv";
    link.click();
    URL.revokeObjectURL(link.href);
  }
}
