// Cuts SQL that may be half typed into tokens and statements. The backend's parser has the last word on both.

export interface Token {
  kind: "word" | "quoted" | "string" | "comment" | "sign";
  /** Without its quotes. */
  text: string;
  from: number;
  to: number;
}

const TOKEN = /(--[^\n]*|\/\*)|'((?:[^']|'')*)'?|`((?:[^`]|``)*)`?|"((?:[^"]|"")*)"?|([\p{L}\p{N}_$]+)|\S/gu;

export function tokenize(script: string): Token[] {
  const tokens: Token[] = [];
  const pattern = new RegExp(TOKEN);
  for (let match; (match = pattern.exec(script));) {
    if (match[0] === "/*") pattern.lastIndex = endOfComment(script, match.index);
    tokens.push({ ...meaningOf(match), from: match.index, to: pattern.lastIndex });
  }
  return tokens;
}

function meaningOf([all, comment, string, ticked, quoted, word]: RegExpExecArray): Pick<Token, "kind" | "text"> {
  if (comment !== undefined) return { kind: "comment", text: "" };
  const inner = string ?? ticked ?? quoted;
  if (inner === undefined) return { kind: word === undefined ? "sign" : "word", text: all };
  const quote = all[0]!;
  return { kind: string === undefined ? "quoted" : "string", text: inner.replaceAll(quote + quote, quote) };
}

/** Comments nest, as they do for the backend. */
function endOfComment(script: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of script.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === "/*" ? 1 : -1;
    if (depth === 0) return start + index + mark.length;
  }
  return script.length;
}

export interface Statement {
  /** Without comments and the semicolon. */
  tokens: Token[];
  from: number;
  /** After the semicolon. The last statement has none, and may be empty. */
  to: number;
}

export function statementsOf(script: string): Statement[] {
  const statements: Statement[] = [{ tokens: [], from: 0, to: script.length }];
  for (const token of tokenize(script)) {
    const last = statements.at(-1)!;
    if (isSign(token, ";")) {
      last.to = token.to;
      statements.push({ tokens: [], from: token.to, to: script.length });
    } else if (token.kind !== "comment") last.tokens.push(token);
  }
  return statements;
}

/** The statement that a cursor is in or, on the line where one ends, just after. */
export function statementAt(script: string, cursor: number): Statement | undefined {
  const statements = statementsOf(script).filter(({ tokens }) => tokens.length > 0);
  const inside = statements.find(({ tokens, to }) => tokens[0]!.from <= cursor && cursor <= to);
  const before = statements.findLast(({ to }) => to <= cursor);
  const isOnItsLine = before && !script.slice(before.to, cursor).includes("\n");
  return inside ?? (isOnItsLine ? before : (statements.find(({ to }) => cursor < to) ?? before));
}

export function isSign(token: Token | undefined, sign: string): boolean {
  return token?.kind === "sign" && token.text === sign;
}

/** In lower case; empty for anything but a bare word. */
export function wordOf(token: Token | undefined): string {
  return token?.kind === "word" ? token.text.toLowerCase() : "";
}

export function isName(token: Token | undefined): token is Token {
  return token?.kind === "word" || token?.kind === "quoted";
}

/** The dotted name that starts at `start`, and the place after it. */
export function pathAt(tokens: Token[], start: number): { parts: string[]; end: number } {
  const parts: string[] = [];
  let end = start;
  while (isName(tokens[end])) {
    parts.push(tokens[end++]!.text);
    if (!isSign(tokens[end], ".")) break;
    end++;
  }
  return { parts, end };
}
