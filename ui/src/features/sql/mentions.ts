// Finds the tables that a statement names, and the version that each name means. It guides; it decides nothing.
import type { DatabaseId, SqlScope, TableId } from "../../backend/model";
import { MAIN, sameTable } from "../../backend/versions";
import { isKeyword } from "./names";
import { isName, isSign, pathAt, wordOf, type Token } from "./tokens";

export interface Mention {
  table: TableId;
  branch: string;
  /** Whether the name gives the branch itself. */
  namesBranch: boolean;
  /** A tag, snapshot or time, as it was written. */
  past: string | null;
  /** As in `orders$snapshots`. */
  isSystem: boolean;
  alias: string | null;
  /** `whole` is about the table with all its branches, such as dropping it or making a tag. */
  use: "read" | "write" | "whole";
  from: number;
}

const BEFORE_TABLE = ["from", "join", "into", "update", "overwrite", "table", "using", "describe", "truncate"];
const ENDS_TABLE_LIST = ["select", "where", "group", "order", "having", "limit", "set", "window", "qualify", "when"];

export function databaseNamed(parts: string[], scope: SqlScope): DatabaseId {
  return { catalog: parts.at(-2) ?? scope.catalog, database: parts.at(-1) ?? scope.database ?? "default" };
}

/** What `USE` and `SWITCH` leave for the statements after them. */
export function scopeAfter(tokens: Token[], scope: SqlScope): SqlScope {
  const { parts } = pathAt(tokens, 1);
  if (wordOf(tokens[0]) === "switch" && parts[0]) return { ...scope, catalog: parts[0], database: null };
  return wordOf(tokens[0]) === "use" && parts[0] ? { ...scope, ...databaseNamed(parts, scope) } : scope;
}

/** Whether the name of a table belongs at this place. */
export function expectsTable(tokens: Token[], place: number): boolean {
  const before = wordOf(tokens[place - 1]);
  if (before === "exists") return wordOf(tokens[place - 2]) === "if" || wordOf(tokens[place - 3]) === "if";
  if (before === "branches" || before === "tags") return wordOf(tokens[0]) === "show";
  if (before === "update") return place === 1;
  if (wordOf(tokens[0]) === "show" && before !== "table") return false;
  if (before === "using") return wordOf(tokens[0]) !== "create";
  if (before === "from") return wordOf(tokens[place - 2]) !== "distinct" && clauseAt(tokens, place - 1) !== "(";
  return isSign(tokens[place - 1], ",") ? clauseAt(tokens, place) === "from" : BEFORE_TABLE.includes(before);
}

/** The word that starts the clause around a place, or "(" in brackets that hold none. */
function clauseAt(tokens: Token[], place: number): string {
  for (let index = place - 1, depth = 0; index >= 0; index--) {
    const word = wordOf(tokens[index]);
    if (isSign(tokens[index], ")")) depth++;
    else if (isSign(tokens[index], "(") && depth-- === 0) return "(";
    else if (depth === 0 && (word === "from" || ENDS_TABLE_LIST.includes(word))) return word;
  }
  return "";
}

export function mentionsIn(tokens: Token[], scope: SqlScope): Mention[] {
  const startsWith = (index: number): boolean => wordOf(tokens[index + 1]) === "as" && isSign(tokens[index + 2], "(");
  const withNames = tokens.filter((_, index) => startsWith(index)).map(({ text }) => text.toLowerCase());
  const mentions: Mention[] = [];
  for (const [start, token] of tokens.entries()) {
    if (!isName(token) || !expectsTable(tokens, start)) continue;
    const { parts, end } = pathAt(tokens, start);
    const isKnownWord = ["table", "if", "select", "lateral", "values"].includes(wordOf(token));
    const isFunction =
      isSign(tokens[end], "(") && !["into", "table", "overwrite", "exists"].includes(wordOf(tokens[start - 1]));
    if (parts.length === 1 && (isKnownWord || isFunction || withNames.includes(token.text.toLowerCase()))) continue;

    const [name = "", ...suffixes] = parts.at(-1)!.split("$");
    const table = { ...databaseNamed(parts.slice(0, -1), scope), table: name };
    const { branch: selected, past, next } = selectorsAt(tokens, end);
    const named = selected ?? suffixes.find((suffix) => suffix.startsWith("branch_"))?.slice("branch_".length);
    const checkedOut = scope.checkout && sameTable(scope.checkout.table, table) ? scope.checkout.branch : MAIN;
    const alias = tokens[wordOf(tokens[next]) === "as" ? next + 1 : next];
    mentions.push({
      table,
      branch: named ?? checkedOut,
      namesBranch: named !== undefined,
      past,
      isSystem: suffixes.some((suffix) => !suffix.startsWith("branch_")),
      alias: isName(alias) && !isKeyword(wordOf(alias)) ? alias.text : null,
      use: purposeOf(tokens, mentions.length === 0, next),
      from: token.from,
    });
  }
  return mentions;
}

function purposeOf(tokens: Token[], isFirst: boolean, next: number): Mention["use"] {
  const verb = wordOf(tokens[0]);
  if (!isFirst) return "read";
  if (["insert", "update", "delete", "merge", "truncate"].includes(verb)) return "write";
  if (verb !== "alter") return ["create", "drop", "show"].includes(verb) ? "whole" : "read";
  const action = tokens.slice(next, next + 2).map(wordOf);
  return action[0] === "create" || ["branch", "tag", "to"].includes(action[1] ?? "") ? "whole" : "write";
}

/** Reads `@branch(b)`, `@tag(t)` and `FOR VERSION AS OF v` after a name. */
function selectorsAt(tokens: Token[], start: number): { branch?: string; past: string | null; next: number } {
  const found: ReturnType<typeof selectorsAt> = { past: null, next: start };
  while (isSign(tokens[found.next], "@") && isSign(tokens[found.next + 2], "(")) {
    const close = tokens.findIndex((token, index) => index > found.next && isSign(token, ")"));
    if (close < 0) break;
    const inside = tokens.slice(found.next + 3, close);
    const text = inside
      .slice(inside.findIndex((token) => isSign(token, "=")) + 1)
      .map((token) => token.text)
      .join("");
    if (wordOf(tokens[found.next + 1]) === "branch") found.branch = text;
    else found.past = text;
    found.next = close + 1;
  }
  const at = wordOf(tokens[found.next]) === "for" ? found.next + 2 : found.next + 1;
  if (wordOf(tokens[at]) !== "as" || wordOf(tokens[at + 1]) !== "of") return found;
  const value = wordOf(tokens[at + 2]) === "timestamp" ? at + 3 : at + 2;
  return { ...found, past: tokens[value]?.text ?? "", next: value + 1 };
}

/** The table or database that a statement drops, if that is what it does. */
export function droppedBy(tokens: Token[], scope: SqlScope): DatabaseId | TableId | null {
  const [verb, what, next] = tokens.slice(0, 3).map(wordOf);
  const { parts } = pathAt(tokens, next === "if" && wordOf(tokens[3]) === "exists" ? 4 : 2);
  if (verb !== "drop" || parts.length === 0) return null;
  if (what === "table") return { ...databaseNamed(parts.slice(0, -1), scope), table: parts.at(-1)! };
  return what === "database" || what === "schema" ? databaseNamed(parts, scope) : null;
}
