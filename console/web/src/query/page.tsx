import { useEffect, useReducer, useRef, useState } from "preact/hooks";
import { cancel } from "../api";
import { useQuery } from "../hooks";
import { Note } from "../parts";
import { Editor, EditorPane, type Script } from "./editor";
import { Execution } from "./execution";
import { Outcome, Status } from "./outcome";
import { type Relation, Schemas, relationsSQL } from "./schemas";

export function QueryPage({ hidden, role }: { hidden: boolean; role: string }) {
  const relations = useQuery<Relation>(relationsSQL);
  const [execution, setExecution] = useState<Execution>();
  const [errorAt, setErrorAt] = useState<string>();
  const [, redraw] = useReducer<number, void>((n) => n + 1, 0);
  const isRunning = useRef(false);
  const [editor] = useState((): Editor => new Editor(`draft of ${role}`, () => start(editor.script())));

  async function start(script: Script, downloads = false) {
    if (isRunning.current || script.text.trim() === "") return;
    isRunning.current = true;
    const started = new Execution(script.text, downloads);
    setExecution(started);
    setErrorAt(undefined);
    editor.clearError();
    await started.run(redraw);
    isRunning.current = false;
    if (started.failure) setErrorAt(editor.markError(script, started.failure));
    // CREATE TABLE AS has the tag of a query, and no result.
    if (started.tags.length > started.results.length) relations.reload();
  }

  useEffect(() => editor.completeFrom(relations.rows ?? []), [relations.rows]);
  useEffect(() => {
    if (!hidden && relations.rows) relations.reload();
  }, [hidden]);

  const mayCancel = execution !== undefined && execution.took === undefined;
  return (
    <main class="query" hidden={hidden}>
      <div class="work">
        <EditorPane editor={editor} />
        <div class="tools">
          <button class="primary" aria-disabled={mayCancel} aria-keyshortcuts="Control+Enter" onClick={() => start(editor.script())}>
            Run
          </button>
          <button aria-disabled={!mayCancel} onClick={() => mayCancel && cancel().catch(() => {})}>
            Cancel
          </button>
          <div class="tools" role="status">
            {execution && <Status key={execution.started} execution={execution} />}
          </div>
        </div>
        {execution ? (
          <Outcome
            key={execution.started}
            execution={execution}
            errorAt={errorAt}
            onDownloadAll={() => start({ text: execution.sql, from: 0 }, true)}
          />
        ) : (
          <Note>Results appear here. Open a table in the list to start from a query of it.</Note>
        )}
      </div>
      <Schemas answer={relations} onChoose={(text) => editor.insert(text)} />
    </main>
  );
}
