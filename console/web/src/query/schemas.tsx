import { useState } from "preact/hooks";
import { count } from "../format";
import type { Answer } from "../hooks";
import { Clipped, Note, WhenLoaded } from "../parts";

export interface Relation {
  schema: string;
  name: string;
  /** The name as SQL spells it. */
  quoted: string;
  columns: [name: string, type: string][];
}

export const relationsSQL = `
  SELECT n.nspname AS schema, c.relname AS name, format('%I.%I', n.nspname, c.relname) AS quoted, coalesce(a.columns, '[]') AS columns
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN (
    SELECT attrelid, json_agg(json_build_array(attname, format_type(atttypid, atttypmod)) ORDER BY attnum) AS columns
    FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid >= 16384 GROUP BY attrelid) a ON a.attrelid = c.oid
  WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND c.relpersistence <> 't'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE')
  ORDER BY 1, 2`;

/** Those shown of one schema, which is enough to browse. */
const mostShown = 200;

function RelationItem({ relation, onChoose }: { relation: Relation; onChoose: (text: string) => void }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Clipped text={relation.name} />
      </summary>
      {isOpen && (
        <ul>
          {relation.columns.map(([name, type]) => (
            <li>
              <Clipped text={name} />
              <Clipped text={type.replace("character varying", "varchar").replace(" without time zone", "")} />
            </li>
          ))}
          <li>
            <button onClick={() => onChoose(`SELECT * FROM ${relation.quoted} LIMIT 100;\n`)}>Insert a query</button>
          </li>
        </ul>
      )}
    </details>
  );
}

export function Schemas({ answer, onChoose }: { answer: Answer<Relation>; onChoose: (text: string) => void }) {
  const [filter, setFilter] = useState("");
  const bySchema = new Map<string, Relation[]>();
  for (const relation of answer.rows ?? []) {
    if (!`${relation.schema}.${relation.name}`.toLowerCase().includes(filter.toLowerCase())) continue;
    if (!bySchema.has(relation.schema)) bySchema.set(relation.schema, []);
    bySchema.get(relation.schema)!.push(relation);
  }
  return (
    <aside aria-label="Schemas">
      <input type="search" aria-label="Find a table" placeholder="Find a table" onInput={(event) => setFilter(event.currentTarget.value)} />
      <WhenLoaded answer={answer} empty="This role can use no table here. Create one, or load a file on the Data page.">
        {() =>
          bySchema.size === 0 ? (
            <Note>No table has that in its name.</Note>
          ) : (
            [...bySchema].map(([schema, relations]) => (
              <details key={schema} class="schema" open={filter !== "" || schema === "public" || bySchema.size === 1}>
                <summary>
                  <Clipped text={schema} />
                  <span class="faint">{count(relations.length)}</span>
                </summary>
                {relations.slice(0, mostShown).map((relation) => (
                  <RelationItem key={relation.name} relation={relation} onChoose={onChoose} />
                ))}
                {relations.length > mostShown && <Note>Type a name above to find the other {count(relations.length - mostShown)}.</Note>}
              </details>
            ))
          )
        }
      </WhenLoaded>
    </aside>
  );
}
