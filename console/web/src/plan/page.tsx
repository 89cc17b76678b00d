import { useEffect } from "preact/hooks";
import { History } from "../activity/history";
import { Sessions } from "../activity/sessions";
import { bytes, count, duration, percent } from "../format";
import { useQuery } from "../hooks";
import { Note, Problem, Section, WhenLoaded } from "../parts";
import type { PlanDocument } from "./model";
import { PlanTree } from "./tree";

interface Statement {
  query: string;
  plan: PlanDocument | null;
  ms: number;
  rows: number;
  peak_memory_bytes: number;
  spilled_bytes: number;
  motion_rows: number;
  queued_ms: number;
  fraction_done?: number | null;
  sqlstate?: string | null;
  error?: string | null;
}

const costs = "peak_memory_bytes, spilled_bytes, motion_rows, queued_ms";

function StatementPlan({ statement, isLive }: { statement: Statement; isLive: boolean }) {
  const figures = {
    [isLive ? "Running for" : "Time"]: duration(statement.ms),
    Done: typeof statement.fraction_done === "number" && percent(statement.fraction_done),
    Rows: count(statement.rows),
    "Peak memory": statement.peak_memory_bytes > 0 && bytes(statement.peak_memory_bytes),
    Spilled: statement.spilled_bytes > 0 && bytes(statement.spilled_bytes),
    "Rows through motions": count(statement.motion_rows),
    Queued: statement.queued_ms > 0 && duration(statement.queued_ms),
  };
  return (
    <>
      <pre class="value" tabIndex={0} aria-label="Statement">
        {statement.query}
      </pre>
      {statement.sqlstate && <Problem failure={{ code: statement.sqlstate, message: statement.error ?? "The statement failed." }} />}
      <dl class="figures">
        {Object.entries(figures).map(
          ([name, value]) =>
            value && (
              <div>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {statement.plan ? (
        <PlanTree root={statement.plan[0].Plan} isLive={isLive} />
      ) : (
        <Note>
          {isLive
            ? "It has no plan at the moment. It may be waiting for a lock: see the Activity page."
            : "No plan was kept for this statement."}
        </Note>
      )}
    </>
  );
}

function PastPlan({ id }: { id: number }) {
  const answer = useQuery<Statement>(
    `SELECT query, gpgo_past_plan(id) AS plan, duration_ms AS ms, rows, ${costs}, sqlstate, error FROM gpgo_statement_history WHERE id = $1`,
    { params: [id] },
  );
  const empty = (
    <>
      That statement has left the history, or is not this role's to see. <a href="#plan">Choose another.</a>
    </>
  );
  return (
    <WhenLoaded answer={answer} empty={empty}>
      {([statement]) => <StatementPlan statement={statement!} isLive={false} />}
    </WhenLoaded>
  );
}

/** Moves on to the last statement of a session that is no longer running one. */
function JustEnded({ pid }: { pid: number }) {
  const answer = useQuery<{ id: number }>("SELECT id FROM gpgo_statement_history WHERE pid = $1 ORDER BY id DESC LIMIT 1", {
    params: [pid],
  });
  const id = answer.rows?.[0]?.id;
  useEffect(() => {
    if (id) location.replace(`#plan/past/${id}`);
  }, [id]);
  return (
    <>
      That session is running nothing that this role may see. <a href="#plan">Choose a statement.</a>
    </>
  );
}

function LivePlan({ pid }: { pid: number }) {
  const answer = useQuery<Statement>(
    `SELECT query, gpgo_live_plan(pid) AS plan, 1000 * extract(epoch FROM now() - p.query_start) AS ms, rows_out AS rows, ${costs}, fraction_done
     FROM gpgo_progress p JOIN pg_stat_activity USING (pid) WHERE pid = $1`,
    { params: [pid], every: 1000 },
  );
  return (
    <WhenLoaded answer={answer} empty={<JustEnded pid={pid} />}>
      {([statement]) => <StatementPlan statement={statement!} isLive />}
    </WhenLoaded>
  );
}

export function PlanPage({ source, id }: { source?: string; id: number }) {
  if (!Number.isInteger(id)) {
    return (
      <main>
        <Note>Choose a statement to see its plan.</Note>
        <Sessions />
        <History title="Recent statements" sortedBy="Started" />
      </main>
    );
  }
  return (
    <main>
      <Section title={source === "live" ? `Running in session ${id}` : "Finished statement"} actions={<a href="#plan">Choose another</a>}>
        {source === "live" ? <LivePlan pid={id} /> : <PastPlan id={id} />}
      </Section>
    </main>
  );
}
