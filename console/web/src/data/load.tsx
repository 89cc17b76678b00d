import { useEffect, useRef, useState } from "preact/hooks";
import { type Failure, type LoadOptions, type Loaded, failureOf, load, upload } from "../api";
import { bytes, plural } from "../format";
import { useQuery } from "../hooks";
import { Clipped, Note, Problem, Section } from "../parts";

type Stage =
  { name: "Sending" | "Reading" | "Loading" } | { name: "previewed" | "loaded"; outcome: Loaded } | { name: "failed"; failure: Failure };

// Their labels are the flags of gpgo load, by which errors name them.
const choices: [option: keyof LoadOptions, label: string, values: string[]][] = [
  ["header", "header", ["yes", "no"]],
  ["delimiter", "delimiter", [",", ";", "\t", "|"]],
  ["decimal", "decimal", [".", ","]],
  ["dateOrder", "date-order", ["dmy", "mdy"]],
];

function tableNameOf(file: File): string {
  const words = file.name
    .split(".")[0]!
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  return words?.join("_").slice(0, 40) ?? "loaded";
}

function Options({ options, schemas, onChange }: { options: LoadOptions; schemas: string[]; onChange: (options: LoadOptions) => void }) {
  const bound = (option: keyof LoadOptions) => ({
    value: options[option],
    onInput: (event: Event) => onChange({ ...options, [option]: (event.currentTarget as HTMLInputElement).value }),
  });
  return (
    <div class="fields">
      <label>
        Schema
        <select {...bound("schema")}>
          {schemas.map((schema) => (
            <option value={schema}>{schema}</option>
          ))}
        </select>
      </label>
      <label>
        Table <input {...bound("table")} />
      </label>
      {choices.map(([option, label, values]) => (
        <label>
          --{label}
          <select {...bound(option)}>
            <option value="">find out</option>
            {values.map((value) => (
              <option value={value}>{value === "\t" ? "tab" : value}</option>
            ))}
          </select>
        </label>
      ))}
      <label>
        --encoding <input {...bound("encoding")} placeholder="UTF-8" size={12} />
      </label>
      <label>
        --sheet <input {...bound("sheet")} placeholder="the first" size={12} />
      </label>
    </div>
  );
}

function Preview({ outcome }: { outcome: Loaded }) {
  return (
    <>
      <p>{outcome.created ? "A new table will have these columns." : "That table exists. The rows will be added to these columns."}</p>
      <ul class="columns" aria-label="Columns">
        {outcome.columns.map(([name, type]) => (
          <li>
            <Clipped text={name} />
            <span class="faint code">{type}</span>
          </li>
        ))}
      </ul>
      {outcome.notices.map((notice) => (
        <Note>{notice}</Note>
      ))}
    </>
  );
}

function FileLoad({ file, schemas, onLoaded, onClose }: { file: File; schemas: string[]; onLoaded: () => void; onClose: () => void }) {
  const [options, setOptions] = useState<LoadOptions>({
    ...{ schema: schemas[0] ?? "public", table: tableNameOf(file) },
    ...{ header: "", delimiter: "", decimal: "", dateOrder: "", encoding: "", sheet: "" },
  });
  const [stage, setStage] = useState<Stage>({ name: "Sending" });
  const isSent = useRef(false);
  const work = useRef<AbortController>(undefined);

  async function start(preview: boolean) {
    work.current?.abort();
    const { signal } = (work.current = new AbortController());
    try {
      if (!isSent.current) await upload(file, signal);
      isSent.current = true;
      setStage({ name: preview ? "Reading" : "Loading" });
      setStage({ name: preview ? "previewed" : "loaded", outcome: await load(options, preview, signal) });
      if (!preview) onLoaded();
    } catch (error) {
      if (!signal.aborted) setStage({ name: "failed", failure: failureOf(error) });
    }
  }

  useEffect(() => {
    const typingPause = 300;
    const timer = setTimeout(() => start(true), typingPause);
    return () => clearTimeout(timer);
  }, [options]);

  // A preview holds only for the options that it was made with.
  const change = (changed: LoadOptions) => {
    work.current?.abort();
    setStage({ name: isSent.current ? "Reading" : "Sending" });
    setOptions(changed);
  };

  const close = () => {
    work.current?.abort();
    onClose();
  };
  return (
    <div class="load">
      <h3>
        <Clipped text={`${file.name} (${bytes(file.size)})`} />
      </h3>
      {stage.name !== "loaded" && stage.name !== "Loading" && <Options options={options} schemas={schemas} onChange={change} />}
      <div role="status">
        {stage.name === "previewed" && <Preview outcome={stage.outcome} />}
        {stage.name === "loaded" && (
          <p>
            Loaded {plural(stage.outcome.rows, "row")} into {options.schema}.{options.table}.
          </p>
        )}
        {!("outcome" in stage) && !("failure" in stage) && <Note>{stage.name} the file…</Note>}
      </div>
      {stage.name === "failed" && (
        <Problem failure={stage.failure}>
          <p>Change an option above, or choose another file.</p>
        </Problem>
      )}
      <div class="tools">
        {stage.name === "previewed" && (
          <button class="primary" onClick={() => start(false)}>
            Load
          </button>
        )}
        <button onClick={close}>{stage.name === "loaded" ? "Close" : "Cancel"}</button>
      </div>
    </div>
  );
}

export function Load({ onLoaded }: { onLoaded: () => void }) {
  const schemas = useQuery<{ name: string }>(
    `SELECT nspname AS name FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$' AND has_schema_privilege(oid, 'USAGE')
     ORDER BY NOT has_schema_privilege(oid, 'CREATE'), nspname <> 'public', 1`,
  );
  const [chosen, setChosen] = useState<{ file: File; at: number }>();
  const [isOver, setOver] = useState(false);
  const choose = (file?: File) => file && setChosen({ file, at: performance.now() });

  // The whole page takes a drop, since the browser would leave it to show a file that missed.
  useEffect(() => {
    const stop = new AbortController();
    const on = (kind: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) =>
      addEventListener(kind, handle, { signal: stop.signal });
    on("dragover", (event) => {
      event.preventDefault();
      setOver(true);
    });
    on("dragleave", () => setOver(false));
    on("drop", (event) => {
      event.preventDefault();
      setOver(false);
      choose(event.dataTransfer?.files[0]);
    });
    return () => stop.abort();
  }, []);

  return (
    <Section title="Load a file">
      {chosen && schemas.rows ? (
        <FileLoad
          key={chosen.at}
          file={chosen.file}
          schemas={schemas.rows.map(({ name }) => name)}
          onLoaded={onLoaded}
          onClose={() => setChosen(undefined)}
        />
      ) : (
        <label class={isOver ? "drop over" : "drop"}>
          Drop a CSV, JSON, Parquet or Excel file here. Its types are shown before anything is loaded.
          <input type="file" onChange={(event) => choose(event.currentTarget.files?.[0])} />
        </label>
      )}
    </Section>
  );
}
