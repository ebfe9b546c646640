// The CodeMirror editor for SQL, which can underline where an error lies.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, useState, type ReactNode, type Ref } from "react";
import type { Failure } from "../../backend/call";
import type { SqlScope } from "../../backend/model";
import { styleNonce } from "../../kit/styleNonce";
import { completion } from "./completion";
import { rangeAt } from "./positions";
import { FUNCTIONS, KEYWORDS, TYPES } from "./words";

export interface Selection {
  from: number;
  to: number;
}

export interface EditorHandle {
  read: () => { text: string; selection: Selection };
  focus: () => void;
}

interface Props {
  ref: Ref<EditorHandle>;
  initialText: string;
  scope: SqlScope;
  /** With the text that its position counts in. */
  failed: { failure: Failure; text: string } | null;
  onChange: (text: string) => void;
  onSelect: (selection: Selection) => void;
}

const DIALECT = SQLDialect.define({
  keywords: KEYWORDS.filter((word) => !["true", "false", "null"].includes(word)).join(" "),
  types: TYPES.join(" "),
  builtin: FUNCTIONS.join(" "),
  identifierQuotes: '`"',
});

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--branch)" },
  { tag: [tags.typeName, tags.standard(tags.name)], color: "var(--accent)" },
  { tag: tags.string, color: "var(--added)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--changed)" },
  { tag: tags.comment, color: "var(--text-faint)" },
]);

// Mod+Enter runs the query, and Mod+I imports.
const KEYS = defaultKeymap.filter(({ key }) => key !== "Mod-Enter" && key !== "Mod-i");

export function Editor({ ref, initialText, scope, failed, onChange, onSelect }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [doc] = useState(initialText);
  const changed = useEffectEvent(onChange);
  const selected = useEffectEvent(onSelect);
  const currentScope = useEffectEvent(() => scope);

  useEffect(() => {
    const editor = new EditorView({
      parent: host.current!,
      doc,
      extensions: [
        EditorView.cspNonce.of(styleNonce()),
        EditorView.contentAttributes.of({ "aria-label": "SQL", tabindex: "0" }),
        keymap.of([...closeBracketsKeymap, ...KEYS, ...historyKeymap, ...searchKeymap]),
        EditorView.lineWrapping,
        lineNumbers(),
        highlightActiveLineGutter(),
        history(),
        search({ top: true }),
        highlightSelectionMatches(),
        bracketMatching(),
        closeBrackets(),
        completion(() => currentScope()),
        DIALECT.language,
        syntaxHighlighting(COLOURS),
        placeholder("SELECT, INSERT, UPDATE, DELETE, CREATE TABLE…"),
        EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
          if (docChanged) changed(state.doc.toString());
          if (docChanged || selectionSet) selected(state.selection.main);
        }),
      ],
    });
    // Not `doc.length`: the editor counts a Windows line ending as one character.
    editor.dispatch({ selection: { anchor: editor.state.doc.length } });
    view.current = editor;
    editor.focus();
    return () => editor.destroy();
  }, [doc]);

  useEffect(() => {
    const editor = view.current!;
    const position = failed?.text === editor.state.doc.toString() ? failed.failure.position : null;
    const range = position && rangeAt(failed!.text, position);
    editor.dispatch(
      setDiagnostics(editor.state, range ? [{ ...range, severity: "error", message: failed!.failure.message }] : []),
    );
    if (range) editor.dispatch({ effects: EditorView.scrollIntoView(range.from) });
  }, [failed]);

  useImperativeHandle(ref, () => ({
    read: () => ({ text: view.current!.state.doc.toString(), selection: view.current!.state.selection.main }),
    focus: () => view.current?.focus(),
  }));

  return <div ref={host} className="editor" />;
}
