// What follows tables, or feeds them: how far behind each is, and what stops it.
import { duration } from "../format";
import { useQuery } from "../hooks";
import { Clipped, Note, Section, Table, type TableColumn, WhenLoaded } from "../parts";

interface Follower {
  name: string;
  state: string;
  /** Is null if it is not known. */
  lag_seconds: number | null;
  error: string | null;
}

const columns: TableColumn<Follower>[] = [
  { title: "Name", wide: true, show: (f) => <Clipped text={f.name} /> },
  { title: "State", show: (f) => <Clipped text={f.state} /> },
  {
    title: "Lag",
    show: (f) => (f.lag_seconds === null ? "unknown" : f.lag_seconds > 0 ? duration(1000 * f.lag_seconds) : "none"),
    sortBy: (f) => f.lag_seconds ?? Infinity,
  },
  { title: "Error", wide: true, show: (f) => (f.error ? <span class="error">{f.error}</span> : <span class="faint">none</span>) },
];

function Followers({ title, sql, empty }: { title: string; sql: string; empty: string }) {
  const answer = useQuery<Follower>(sql, { every: 5000 });
  const insufficientPrivilege = "42501";
  return (
    <Section title={title}>
      {answer.failure?.code === insufficientPrivilege ? (
        <Note>This role may not see it. Log in as a member of pg_monitor.</Note>
      ) : (
        <WhenLoaded answer={answer} empty={empty}>
          {(rows) => <Table rows={rows} columns={columns} keyOf={(f) => f.name} first={10} />}
        </WhenLoaded>
      )}
    </Section>
  );
}

export function AllFollowers() {
  return (
    <>
      <Followers
        title="Materialized views"
        empty="There is none. CREATE INCREMENTAL MATERIALIZED VIEW makes one that every commit keeps current."
        sql={`SELECT m.schemaname || '.' || m.matviewname AS name,
                CASE WHEN i.oid IS NULL THEN 'as of its last REFRESH' ELSE format('incremental: %s commits, %s ms of upkeep', i.commits, round(i.upkeep_ms)) END AS state,
                CASE WHEN i.oid IS NOT NULL AND m.ispopulated THEN 0 END AS lag_seconds,
                CASE WHEN NOT m.ispopulated THEN 'It has no rows until REFRESH MATERIALIZED VIEW.' END AS error
              FROM pg_matviews m JOIN pg_namespace n ON n.nspname = m.schemaname JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, m.matviewname)
              LEFT JOIN gpgo_incremental_views i ON i.oid = c.oid WHERE has_table_privilege(c.oid, 'SELECT') ORDER BY error, 1`}
      />
      <Followers
        title="Subscriptions"
        empty="There is none. CREATE SUBSCRIPTION follows a PostgreSQL database."
        sql={`SELECT name, state || coalesce(' ' || copying, '') AS state, lag_seconds, nullif(concat_ws(' ', last_error, last_error_detail, last_error_hint), '') AS error
              FROM gpgo_subscriptions ORDER BY error, 1`}
      />
      <Followers
        title="Published tables"
        empty="There is none. A table's option publish keeps a copy in Iceberg or Hudi."
        sql={`SELECT schemaname || '.' || tablename AS name, format || ' in ' || location AS state, extract(epoch FROM lag) AS lag_seconds, error
              FROM gpgo_published_tables ORDER BY error, 1`}
      />
      <Followers
        title="Archive"
        empty="There is none. gpgo serve --archive keeps every commit, so that any moment can be restored."
        sql={`SELECT location AS name, coalesce('up to ' || date_trunc('second', archived_until), 'starting') AS state, lag_seconds, nullif(last_error, '') AS error
              FROM gpgo_archive_status()`}
      />
    </>
  );
}
