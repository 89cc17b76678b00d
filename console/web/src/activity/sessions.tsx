import { useState } from "preact/hooks";
import { type Failure, failureOf, query } from "../api";
import { bytes, duration, percent } from "../format";
import { useQuery } from "../hooks";
import { Bar, Clipped, Problem, Section, Table, type TableColumn, WhenLoaded, numeric } from "../parts";

interface Session {
  pid: number;
  role: string;
  /** Is null if the role may not see the session's statement. */
  state: string | null;
  query: string;
  wait_type: string | null;
  wait: string | null;
  blockers: number[];
  ms: number | null;
  done: number | null;
  memory: number | null;
}

// Idle sessions are of interest only in a transaction, or if they block another.
const sessionsSQL = `
  WITH blocked AS (SELECT pid, pg_blocking_pids(pid) AS blockers FROM pg_stat_activity WHERE wait_event_type = 'Lock')
  SELECT pid, usename AS role, state, left(query, 2000) AS query, wait_event_type AS wait_type, wait_event AS wait, coalesce(to_json(blockers), '[]') AS blockers,
         greatest(0, 1000 * extract(epoch FROM now() - CASE state WHEN 'active' THEN a.query_start ELSE state_change END)) AS ms,
         fraction_done AS done, nullif(peak_memory_bytes, 0) AS memory
  FROM pg_stat_activity a LEFT JOIN gpgo_progress USING (pid) LEFT JOIN blocked USING (pid)
  WHERE state <> 'idle' AND NOT (application_name = 'gpgo console pages' AND usename = session_user AND wait_event IS NULL)
     OR pid IN (SELECT unnest(blockers) FROM blocked)
  ORDER BY xact_start, pid`;

function State({ session, all }: { session: Session; all: Session[] }) {
  const { state, wait_type, wait, blockers, pid } = session;
  const blocked = all.filter((other) => other.blockers.includes(pid)).map((other) => other.pid);
  return (
    <span class="badges">
      {wait_type === "Lock" && <span class="badge bad">blocked by {blockers.join(", ")}</span>}
      {wait_type === "Admission" && <span class="badge warn">queued: {wait}</span>}
      {wait_type !== "Lock" && wait_type !== "Admission" && (
        <span class={state === "active" ? "badge good" : "badge"}>
          {state === "active" ? `running${wait ? `: ${wait}` : ""}` : (state ?? "not yours to see")}
        </span>
      )}
      {blocked.length > 0 && (
        <span class="badge warn">blocks {blocked.length > 3 ? `${blocked.length} sessions` : blocked.join(", ")}</span>
      )}
    </span>
  );
}

export function Sessions() {
  const answer = useQuery<Session>(sessionsSQL, { every: 1000 });
  const [refusal, setRefusal] = useState<Failure>();

  async function signal(sql: string, pid: number) {
    setRefusal(undefined);
    await query(sql, [pid]).catch((error) => setRefusal(failureOf(error)));
    answer.reload();
  }

  const action = ({ state, pid }: Session) =>
    state === "active" ? (
      <button aria-label={`Cancel the statement of session ${pid}`} onClick={() => signal("SELECT pg_cancel_backend($1)", pid)}>
        Cancel
      </button>
    ) : (
      <button
        aria-label={`End session ${pid}`}
        onClick={() => confirm(`End session ${pid}, and roll back its transaction?`) && signal("SELECT pg_terminate_backend($1)", pid)}
      >
        End
      </button>
    );
  const columns = (all: Session[]): TableColumn<Session>[] => [
    { title: "Session", show: (s) => s.pid },
    { title: "Role", show: (s) => <Clipped text={s.role} /> },
    { title: "State", show: (s) => <State session={s} all={all} /> },
    {
      title: "Statement",
      wide: true,
      show: (s) =>
        s.state === "active" ? (
          <a href={`#plan/live/${s.pid}`}>
            <Clipped text={s.query} code />
          </a>
        ) : (
          <Clipped text={s.query} code />
        ),
    },
    numeric("For", (s) => (s.state ? s.ms : null), duration),
    {
      title: "Done",
      show: (s) =>
        s.done !== null && (
          <>
            <Bar share={s.done} label="Done" /> {percent(s.done)}
          </>
        ),
    },
    numeric("Memory", (s) => s.memory, bytes),
    { title: "Action", show: action },
  ];
  return (
    <Section title="Running now">
      {refusal && <Problem failure={refusal} />}
      <WhenLoaded answer={answer} empty="Nothing is running that this role may see. A member of pg_monitor sees every role's statements.">
        {(rows) => <Table rows={rows} columns={columns(rows)} keyOf={(s) => s.pid} first={50} />}
      </WhenLoaded>
    </Section>
  );
}
