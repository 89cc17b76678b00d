import { autocompletion, closeBrackets, completeFromList, ifNotIn } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { PostgreSQL, type SQLNamespace, sql } from "@codemirror/lang-sql";
import { HighlightStyle, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useRef } from "preact/hooks";
import type { Failure } from "../api";
import type { Relation } from "./schemas";

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--keyword)" },
  { tag: [tags.typeName, tags.number], color: "var(--constant)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

/** What is to be run, and where in the editor it starts. */
export interface Script {
  text: string;
  from: number;
}

/** The editor, as the page drives it. */
export class Editor {
  private readonly language = new Compartment();
  readonly view: EditorView;

  constructor(draftKey: string, onRun: () => void) {
    const run = () => {
      onRun();
      return true;
    };
    this.view = new EditorView({
      doc: sessionStorage.getItem(draftKey) ?? "",
      extensions: [
        keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap]),
        this.language.of(sql({ dialect: PostgreSQL })),
        syntaxHighlighting(highlighting),
        lineNumbers(),
        EditorView.lineWrapping,
        history(),
        autocompletion(),
        bracketMatching(),
        closeBrackets(),
        placeholder("Write SQL here. Ctrl+Enter runs it, or what is selected."),
        EditorView.contentAttributes.of({ "aria-label": "SQL" }),
        EditorView.updateListener.of((update) => {
          const longestDraft = 1 << 20;
          if (update.docChanged)
            sessionStorage.setItem(draftKey, update.state.doc.length < longestDraft ? update.state.doc.toString() : "");
        }),
      ],
    });
  }

  script(): Script {
    const { state } = this.view;
    const { from, to } = state.selection.main;
    return from === to ? { text: state.doc.toString(), from: 0 } : { text: state.sliceDoc(from, to), from };
  }

  insert(text: string) {
    this.view.dispatch(this.view.state.replaceSelection(text));
    this.view.focus();
  }

  completeFrom(relations: Relation[]) {
    // The library takes a dot in a key for the end of a name.
    const escaped = (name: string) => name.replaceAll(".", "\\.");
    const schema: SQLNamespace = Object.fromEntries(
      relations.map((relation) => [`${escaped(relation.schema)}.${escaped(relation.name)}`, relation.columns.map(([name]) => name)]),
    );
    const names = new Set(relations.flatMap((relation) => relation.columns.map(([name]) => name)));
    const columns = [...names].filter((name) => /^[a-z_]\w*$/.test(name) && name === name.toLowerCase());
    const bareColumns = PostgreSQL.language.data.of({
      autocomplete: ifNotIn(
        ["QuotedIdentifier", "String", "LineComment", "BlockComment", ".", "CompositeIdentifier"],
        completeFromList(columns.map((label) => ({ label, type: "property" }))),
      ),
    });
    this.view.dispatch({
      effects: this.language.reconfigure([sql({ dialect: PostgreSQL, schema, defaultSchema: "public" }), bareColumns]),
    });
  }

  clearError() {
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }

  /** Marks the word at an error's position and says where that is, unless the script has been edited since. */
  markError(script: Script, failure: Failure): string | undefined {
    const { state } = this.view;
    if (!failure.position || state.sliceDoc(script.from, script.from + script.text.length) !== script.text) return undefined;
    // The server counts characters, and the editor UTF-16's units.
    const from = script.from + [...script.text].slice(0, failure.position - 1).join("").length;
    const to = Math.min(state.wordAt(from + 1)?.to ?? from + 1, state.doc.length);
    this.view.dispatch(setDiagnostics(state, [{ from, to, severity: "error", message: failure.message }]), {
      effects: EditorView.scrollIntoView(from),
    });
    const line = state.doc.lineAt(from);
    return `Line ${line.number}, column ${from - line.from + 1}`;
  }
}

export function EditorPane({ editor }: { editor: Editor }) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    element.current!.append(editor.view.dom);
    editor.view.focus();
    return () => editor.view.destroy();
  }, [editor]);
  return <div class="editor" ref={element} />;
}
