import { useEffect, useRef, useState } from "preact/hooks";
import { bytes, count, plural } from "../format";
import { type Answer, useQuery } from "../hooks";
import { Bar, Clipped, Note, Section, Table, type TableColumn, WhenLoaded, numeric } from "../parts";

export interface StoredTable {
  oid: string;
  name: string;
  /** The name as SQL spells it. */
  quoted: string;
  parent: string | null;
  bound: string | null;
  distribution: string | null;
  readable: boolean;
  rows: number;
  bytes: number;
}

export const tablesSQL = `
  SELECT c.oid, n.nspname || '.' || c.relname AS name, format('%I.%I', n.nspname, c.relname) AS quoted, i.inhparent AS parent,
         pg_get_expr(c.relpartbound, c.oid) AS bound, pg_get_table_distributedby(c.oid) AS distribution,
         has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AS readable,
         CASE c.relkind WHEN 'p' THEN 0 ELSE s.n_live_tup END AS rows, CASE c.relkind WHEN 'p' THEN 0 ELSE pg_total_relation_size(c.oid) END AS bytes
  FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = s.relid JOIN pg_namespace n ON n.oid = c.relnamespace LEFT JOIN pg_inherits i ON i.inhrelid = c.oid
  WHERE c.relpersistence <> 't' ORDER BY 2`;

/** A table whose figures include its partitions'. */
interface Tree extends StoredTable {
  partitions: Tree[];
  leaves: number;
}

function treesOf(tables: StoredTable[]): Tree[] {
  const byParent = new Map<string | null, StoredTable[]>();
  for (const table of tables) {
    if (!byParent.has(table.parent)) byParent.set(table.parent, []);
    byParent.get(table.parent)!.push(table);
  }
  const below = (parent: string | null): Tree[] =>
    (byParent.get(parent) ?? []).map((table) => {
      const partitions = below(table.oid);
      const sum = (of: (tree: Tree) => number) => partitions.reduce((total, partition) => total + of(partition), 0);
      return {
        ...table,
        partitions,
        leaves: sum((p) => p.leaves || 1),
        rows: table.rows + sum((p) => p.rows),
        bytes: table.bytes + sum((p) => p.bytes),
      };
    });
  return below(null);
}

function columnsOf(title: string, about: TableColumn<Tree>, onChoose: (table: Tree) => void): TableColumn<Tree>[] {
  const name = (table: Tree) => (
    <button class="link" onClick={() => onChoose(table)}>
      <Clipped text={table.name} />
    </button>
  );
  return [
    { title, wide: true, show: name },
    about,
    numeric("Partitions", (t) => t.leaves || null),
    numeric("Rows", (t) => t.rows),
    numeric("Size", (t) => t.bytes, bytes),
  ];
}

function SegmentRows({ table }: { table: Tree }) {
  const answer = useQuery<{ segment: number; rows: number }>(
    `SELECT segment, coalesce(rows, 0) AS rows FROM generate_series(0, current_setting('gpgo.segments')::int - 1) segment
     LEFT JOIN (SELECT gp_segment_id AS segment, count(*) AS rows FROM ${table.quoted} GROUP BY 1) counted USING (segment) ORDER BY 1`,
  );
  return (
    <WhenLoaded answer={answer} empty="">
      {(segments) => {
        const most = Math.max(...segments.map((segment) => segment.rows));
        const skew = (most * segments.length) / segments.reduce((sum, segment) => sum + segment.rows, 0);
        return (
          <>
            <div class="segments">
              {segments.map(({ segment, rows }) => (
                <>
                  <span>Segment {segment}</span>
                  <Bar share={rows / (most || 1)} label="Of the fullest" />
                  <span class="number">{count(rows)}</span>
                </>
              ))}
            </div>
            {skew >= 1.5 && most >= 1000 && (
              <Note>
                The fullest segment has {skew.toFixed(1)} times the average. A key with more distinct values would spread the rows better.
              </Note>
            )}
          </>
        );
      }}
    </WhenLoaded>
  );
}

function Details({ table, onChoose, onClose }: { table: Tree; onChoose: (table: Tree) => void; onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current!.showModal(), []);
  const bound: TableColumn<Tree> = { title: "Bound", show: (t) => <Clipped text={t.bound?.replace("FOR VALUES ", "") ?? ""} code /> };
  return (
    <dialog ref={dialog} aria-label={table.name} onClose={onClose}>
      <Section
        key={table.oid}
        title={table.name}
        actions={
          <button autofocus onClick={() => dialog.current!.close()}>
            Close
          </button>
        }
      >
        <p class="faint">
          {[plural(table.rows, "row"), `${bytes(table.bytes)} with its indexes`, table.distribution].filter(Boolean).join(" · ")}
        </p>
        <h3>Rows by segment</h3>
        {!table.readable ? (
          <Note>Counting them needs SELECT on the table. Ask its owner for that.</Note>
        ) : table.distribution === "DISTRIBUTED REPLICATED" ? (
          <Note>Every segment has all the rows.</Note>
        ) : (
          <SegmentRows table={table} />
        )}
        {table.partitions.length > 0 && (
          <Table rows={table.partitions} columns={columnsOf("Partition", bound, onChoose)} keyOf={(t) => t.oid} />
        )}
      </Section>
    </dialog>
  );
}

export function Tables({ answer }: { answer: Answer<StoredTable> }) {
  const [filter, setFilter] = useState("");
  const [chosen, setChosen] = useState<Tree>();
  const trees = treesOf(answer.rows ?? []).filter((table) => table.name.toLowerCase().includes(filter.toLowerCase()));
  const distribution: TableColumn<Tree> = {
    title: "Distributed",
    show: (t) => <Clipped text={t.distribution?.replace(/^DISTRIBUTED \w+/, (words) => words.slice(12).toLowerCase()) ?? ""} />,
  };
  const search = (
    <input type="search" aria-label="Find a table" placeholder="Find a table" onInput={(event) => setFilter(event.currentTarget.value)} />
  );
  return (
    <Section title="Tables" actions={search}>
      <WhenLoaded answer={answer} empty="This database has no table yet. Drop a file above to make one.">
        {() =>
          trees.length === 0 ? (
            <Note>No table has that in its name.</Note>
          ) : (
            <Table rows={trees} columns={columnsOf("Table", distribution, setChosen)} keyOf={(t) => t.oid} sortedBy="Size" />
          )
        }
      </WhenLoaded>
      {chosen && <Details table={chosen} onChoose={setChosen} onClose={() => setChosen(undefined)} />}
    </Section>
  );
}
