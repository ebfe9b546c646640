// Converts between the editor's offsets and the backend's lines and characters.
import type { Position, SqlStatement } from "../../backend/model";
import { isName, tokenize } from "./tokens";

/** The selected part of a script, padded so that it keeps its line and column. */
export function selectionInPlace(script: string, from: number, to: number): string {
  return script.slice(0, from).replace(/[^\n]/gu, " ") + script.slice(from, to);
}

/** The word at a position, as UTF-16 offsets. Past the end of the script, its last character. */
export function rangeAt(script: string, { line, column }: Position): { from: number; to: number } {
  const lines = script.split("\n");
  const lineStart = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  const before = [...(lines[line - 1] ?? "")].slice(0, column - 1).join("");
  const from = Math.max(0, Math.min(lineStart + before.length, script.trimEnd().length - 1));
  const word = /^(?:[\p{L}\p{N}_$.]+|`[^`\n]*`|'[^'\n]*'|.)/u.exec(script.slice(from));
  return { from, to: from + (word?.[0].length ?? 0) };
}

/** Where the first name that a message quotes stands, if the statement has it exactly once. */
export function positionOfQuoted({ text, start }: SqlStatement, message: string): Position | null {
  const quoted = /'([^']+)'/.exec(message)?.[1];
  const [token, another] = tokenize(text).filter((each) => isName(each) && each.text === quoted);
  if (!token || another) return null;
  const lines = text.slice(0, token.from).split("\n");
  return {
    line: start.line + lines.length - 1,
    column: (lines.length > 1 ? 1 : start.column) + [...lines.at(-1)!].length,
  };
}
