import { ago, bytes, duration } from "../format";
import { useQuery } from "../hooks";
import { Clipped, Section, Table, type TableColumn, WhenLoaded, numeric } from "../parts";

interface Cost {
  query: string;
  role: string;
  ms: number;
  rows: number;
  memory: number | null;
  spilled: number | null;
  queued: number | null;
}

const costSQL = "query, rows, nullif(peak_memory_bytes, 0) AS memory, nullif(spilled_bytes, 0) AS spilled, nullif(queued_ms, 0) AS queued";

const costColumns: TableColumn<Cost>[] = [
  numeric("Rows", (s) => s.rows),
  numeric("Memory", (s) => s.memory, bytes),
  numeric("Spilled", (s) => s.spilled, bytes),
  numeric("Queued", (s) => s.queued, duration),
  { title: "Role", show: (s) => <Clipped text={s.role} /> },
];

const empty = "No statement has run that this role may see. Run one on the Query page.";

interface Past extends Cost {
  id: number;
  age: number;
  sqlstate: string | null;
}

const pastColumns: TableColumn<Past>[] = [
  {
    title: "Statement",
    wide: true,
    show: (s) => (
      <a href={`#plan/past/${s.id}`}>
        {s.sqlstate && <span class="badge bad">{s.sqlstate}</span>}
        <Clipped text={s.query} code />
      </a>
    ),
  },
  { title: "Started", show: (s) => ago(s.age), sortBy: (s) => -s.age },
  numeric("Time", (s) => s.ms, duration),
  ...costColumns,
];

export function History({ title, sortedBy }: { title: string; sortedBy: "Started" | "Time" }) {
  const answer = useQuery<Past>(
    `SELECT id, usename AS role, duration_ms AS ms, 1000 * extract(epoch FROM now() - started) AS age, sqlstate, ${costSQL} FROM gpgo_statement_history`,
    { every: 5000 },
  );
  return (
    <Section title={title}>
      <WhenLoaded answer={answer} empty={empty}>
        {(rows) => <Table rows={rows} columns={pastColumns} keyOf={(s) => s.id} sortedBy={sortedBy} first={10} />}
      </WhenLoaded>
    </Section>
  );
}

interface Total extends Cost {
  key: string;
  calls: number;
}

const totalColumns: TableColumn<Total>[] = [
  { title: "Statement", wide: true, show: (s) => <Clipped text={s.query} code /> },
  numeric("Calls", (s) => s.calls),
  numeric("Total time", (s) => s.ms, duration),
  numeric("Mean", (s) => s.ms / s.calls, duration),
  ...costColumns,
];

export function Totals() {
  const answer = useQuery<Total>(
    `SELECT concat_ws(' ', userid, dbid, queryid) AS key, pg_get_userbyid(userid) AS role, calls, total_plan_time + total_exec_time AS ms, ${costSQL}
     FROM pg_stat_statements WHERE queryid IS NOT NULL ORDER BY ms DESC LIMIT 300`,
    { every: 10_000 },
  );
  return (
    <Section title="Costliest statements, all runs together">
      <WhenLoaded answer={answer} empty={empty}>
        {(rows) => <Table rows={rows} columns={totalColumns} keyOf={(s) => s.key} sortedBy="Total time" first={10} />}
      </WhenLoaded>
    </Section>
  );
}
