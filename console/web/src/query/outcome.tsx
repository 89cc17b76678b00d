import { useState } from "preact/hooks";
import { count, duration, percent, plural } from "../format";
import { useQuery } from "../hooks";
import { Bar, Choice, Note, Problem } from "../parts";
import { Chart } from "./chart";
import { CSVFile } from "./csv";
import type { Execution, Result } from "./execution";
import { Grid } from "./grid";

function Running({ execution, pid }: { execution: Execution; pid: number }) {
  const [progress] =
    useQuery<{ done: number | null; waiting: string | null }>(
      "SELECT fraction_done AS done, waiting_reason AS waiting FROM gpgo_progress JOIN pg_stat_activity USING (pid) WHERE pid = $1",
      { params: [pid], every: 500 },
    ).rows ?? [];
  return (
    <>
      <span>Running for {duration(performance.now() - execution.started)}</span>
      {typeof progress?.done === "number" && (
        <span>
          <Bar share={progress.done} label="Done" /> {percent(progress.done)}
        </span>
      )}
      {progress?.waiting && <a href="#activity">Waiting: {progress.waiting}</a>}
      <a href={`#plan/live/${pid}`}>Live plan</a>
    </>
  );
}

function PlanLink({ execution, pid }: { execution: Execution; pid: number }) {
  // An error that has a position came before any plan, and may have left nothing in the history.
  const statements = execution.tags.length + (execution.failure && !execution.failure.position ? 1 : 0);
  const [last] =
    useQuery<{ id: number | null }>(
      `SELECT max(id) FILTER (WHERE has_plan) AS id
       FROM (SELECT * FROM gpgo_statement_history WHERE pid = $1 ORDER BY id DESC LIMIT $2) own`,
      { params: [pid, statements] },
    ).rows ?? [];
  return last?.id ? <a href={`#plan/past/${last.id}`}>See the plan</a> : null;
}

export function Status({ execution }: { execution: Execution }) {
  const { pid, took, tags, failure, transaction } = execution;
  if (took === undefined) return pid ? <Running execution={execution} pid={pid} /> : <span>Starting…</span>;
  return (
    <>
      <span>
        {failure ? "Failed after" : `${tags.at(-1) ?? "Nothing to run"} in`} {duration(took)}
      </span>
      {pid && <PlanLink execution={execution} pid={pid} />}
      {transaction === "T" && <span class="badge warn">In a transaction: COMMIT or ROLLBACK</span>}
      {transaction === "E" && <span class="badge bad">The transaction has failed: ROLLBACK</span>}
    </>
  );
}

function download(result: Result) {
  const file = new CSVFile(result.columns);
  file.add(result.rows);
  file.download();
}

interface OutcomeProps {
  execution: Execution;
  /** Says where in the editor the error is. */
  errorAt?: string;
  /** Runs the script again, and downloads all of its last result. */
  onDownloadAll: () => void;
}

export function Outcome({ execution, errorAt, onDownloadAll }: OutcomeProps) {
  const { results, notices, failure, tags } = execution;
  const [view, setView] = useState<"rows" | "chart">("rows");
  const [chosen, setChosen] = useState<number>();
  const position = chosen ?? results.length - 1;
  const result = results[position];
  const isWhole = result?.count === result?.rows.length;
  const mayRepeat = tags.length === 1 && tags[0]?.startsWith("SELECT");
  return (
    <>
      {failure && <Problem failure={failure}>{errorAt && <p>{errorAt}</p>}</Problem>}
      {notices.length > 0 && (
        <pre class="value" tabIndex={0} aria-label="Notices">
          {notices.map((notice) => `${notice.severity}: ${notice.message}`).join("\n")}
        </pre>
      )}
      {result && (!failure || result.rows.length > 0) && (
        <>
          <div class="tools">
            <Choice label="View" value={view} options={{ rows: "Rows", chart: "Chart" }} onChange={setView} />
            {results.length > 1 && (
              <select aria-label="Result" value={position} onChange={(event) => setChosen(Number(event.currentTarget.value))}>
                {results.map((_, i) => (
                  <option value={i}>Result {i + 1}</option>
                ))}
              </select>
            )}
            <span class="faint grows">
              {isWhole
                ? plural(result.rows.length, "row")
                : `The first ${count(result.rows.length)} ${result.count ? `of ${count(result.count)} ` : ""}rows`}
            </span>
            <button onClick={() => download(result)}>{isWhole ? "Download CSV" : "Download these as CSV"}</button>
            {!isWhole && mayRepeat && <button onClick={onDownloadAll}>Run again and download all</button>}
          </div>
          {view === "rows" ? <Grid key={position} result={result} /> : <Chart key={position} result={result} />}
        </>
      )}
      {!result && !failure && execution.took !== undefined && <Note>Done. It returned no rows.</Note>}
    </>
  );
}
