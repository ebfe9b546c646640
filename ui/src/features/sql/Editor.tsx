// The CodeMirror editor for SQL, which can underline where an error lies.
import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { MySQL, sql } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, useState, type ReactNode, type Ref } from "react";
import type { Failure } from "../../backend/call";
import { styleNonce } from "../../kit/styleNonce";
import { rangeAt, selectionInPlace } from "./positions";

export interface EditorHandle {
  /** The selection if there is one, else everything. */
  scriptToRun: () => string;
  focus: () => void;
}

interface Props {
  ref: Ref<EditorHandle>;
  initialText: string;
  failure: Failure | null;
  onChange: (text: string) => void;
  onSelect: (hasSelection: boolean) => void;
  onRun: () => void;
}

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--branch)" },
  { tag: [tags.typeName, tags.standard(tags.name)], color: "var(--accent)" },
  { tag: tags.string, color: "var(--added)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--changed)" },
  { tag: tags.comment, color: "var(--text-faint)" },
]);

export function Editor({ ref, initialText, failure, onChange, onSelect, onRun }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [doc] = useState(initialText);
  const changed = useEffectEvent(onChange);
  const selected = useEffectEvent(onSelect);
  const run = useEffectEvent(onRun);

  useEffect(() => {
    const editor = new EditorView({
      parent: host.current!,
      doc,
      selection: { anchor: doc.length },
      extensions: [
        EditorView.cspNonce.of(styleNonce()),
        EditorView.contentAttributes.of({ "aria-label": "SQL" }),
        keymap.of([
          { key: "Mod-Enter", run: () => (run(), true) },
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        EditorView.lineWrapping,
        lineNumbers(),
        highlightActiveLineGutter(),
        history(),
        bracketMatching(),
        closeBrackets(),
        // Only on Ctrl+Space: a list that opens by itself swallows the Enter that ends a line.
        autocompletion({ activateOnTyping: false }),
        // Doris and Spark quote names with backticks, as MySQL does.
        sql({ dialect: MySQL, upperCaseKeywords: true }),
        syntaxHighlighting(COLOURS),
        placeholder("SELECT, INSERT, UPDATE, DELETE, CREATE TABLE…"),
        EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
          if (docChanged) changed(state.doc.toString());
          if (docChanged || selectionSet) selected(!state.selection.main.empty);
        }),
      ],
    });
    view.current = editor;
    editor.focus();
    return () => editor.destroy();
  }, [doc]);

  useEffect(() => {
    const editor = view.current!;
    const range = failure?.position && rangeAt(editor.state.doc.toString(), failure.position);
    editor.dispatch(
      setDiagnostics(editor.state, range ? [{ ...range, severity: "error", message: failure.message }] : []),
    );
    if (range) editor.dispatch({ effects: EditorView.scrollIntoView(range.from) });
  }, [failure]);

  useImperativeHandle(ref, () => ({
    scriptToRun: () => {
      const { doc, selection } = view.current!.state;
      const { empty, from, to } = selection.main;
      return empty ? doc.toString() : selectionInPlace(doc.toString(), from, to);
    },
    focus: () => view.current?.focus(),
  }));

  return <div ref={host} className="editor" />;
}
