// What can be typed at a place in a script: tables, columns, branches, tags and SQL's own words.
import type { Column, DatabaseId, History, SqlScope, TableId } from "../../backend/model";
import { databaseNamed, expectsTable, mentionsIn, scopeAfter, type Mention } from "./mentions";
import { quoteName, quoteText } from "./names";
import { isName, isSign, statementsOf, tokenize, wordOf, type Token } from "./tokens";
import { FUNCTIONS, KEYWORDS, TYPES } from "./words";

/** Each answers with nothing where it cannot tell. */
export interface Catalogs {
  catalogs: () => Promise<string[]>;
  databases: (catalog: string) => Promise<string[]>;
  tables: (database: DatabaseId) => Promise<string[]>;
  columns: (table: TableId, branch: string) => Promise<Column[]>;
  refs: (table: TableId) => Promise<Pick<History, "branches" | "tags">>;
}

export interface Suggestion {
  label: string;
  /** What is typed for it, if not the label. */
  apply?: string;
  type: "catalog" | "database" | "table" | "column" | "branch" | "tag" | "keyword" | "function";
  detail?: string;
  boost?: number;
}

export interface Suggestions {
  /** Where the text that they complete starts. */
  from: number;
  options: Suggestion[];
  /** Whether only one kind of thing fits, so that the list is worth showing before a letter is typed. */
  isSpecific: boolean;
}

const WORDS: Suggestion[] = [
  ...[...KEYWORDS, ...TYPES].map((word): Suggestion => ({ label: word.toUpperCase(), type: "keyword", boost: -2 })),
  ...FUNCTIONS.map((label): Suggestion => ({ label, type: "function", boost: -1 })),
];

/** A branch or tag being named: `t@branch(`, `VERSION AS OF '`, or `DROP BRANCH `. */
const REF =
  /(?:@(branch|tag)\(\s*|\b(version)\s+as\s+of\s+|\b(?:drop|delete|rename|replace)\s+(branch|tag)\s+(?:if\s+exists\s+)?)('[^'\n]*|[\p{L}\p{N}_.-]*)$/iu;

export async function suggest(
  script: string,
  cursor: number,
  start: SqlScope,
  known: Catalogs,
): Promise<Suggestions | null> {
  const statements = statementsOf(script);
  const place = statements.findLastIndex(({ from }) => from <= cursor);
  const scope = statements.slice(0, place).reduce((before, { tokens }) => scopeAfter(tokens, before), start);
  const { tokens, from: statementStart } = statements[place]!;
  const mentions = mentionsIn(tokens, scope);
  const typed = script.slice(statementStart, cursor);
  // With a letter added, so that a comment or quote that is still open at the cursor takes it in.
  const open = tokenize(`${typed}x`).at(-1)!;
  if (open.kind === "comment") return null;

  const ref = REF.exec(typed);
  const owner = mentions.findLast(({ from }) => from < cursor);
  if (ref && owner) {
    const [, selector, version, altered, partial = ""] = ref;
    const isInQuotes = partial.startsWith("'");
    const spell = (name: string): string => {
      if (isInQuotes) return quoteText(name).slice(1, -1);
      return !version && /^[\p{L}_][\p{L}\p{N}_-]*$/u.test(name) ? name : quoteText(name);
    };
    const options = await refsOf(owner, (selector ?? altered ?? "tag").toLowerCase(), known);
    const from = cursor - partial.length + (isInQuotes ? 1 : 0);
    return { from, options: options.map((option) => ({ ...option, apply: spell(option.label) })), isSpecific: true };
  }
  if (open.kind === "string") return null;

  const isInQuotes = open.kind === "quoted";
  const before = tokens.filter(({ from }) => from < statementStart + open.from);
  const from = statementStart + open.from + (isInQuotes ? 1 : 0);
  if (/^\d/.test(open.text) && !isInQuotes) return null;
  if (isSign(before.at(-1), "@")) {
    return { from, options: (["branch", "tag"] as const).map((type) => ({ label: type, type })), isSpecific: true };
  }

  const { qualifiers, rest } = splitQualifiers(before);
  const isTable = expectsTable(rest, rest.length);
  const isDatabase = ["use", "switch", "database"].includes(wordOf(rest.at(-1)));
  const quote = open.kind === "quoted" ? script[from - 1]! : "";
  const names = await (isTable || isDatabase
    ? placesUnder(qualifiers, scope, known, isTable)
    : columnsOf(mentions, qualifiers.at(-1), known));
  const options = names.map((option) => ({
    ...option,
    apply: isInQuotes ? option.label.replaceAll(quote, quote + quote) : quoteName(option.label),
  }));
  const isSpecific = isTable || isDatabase || isInQuotes || qualifiers.length > 0;
  return { from, options: isSpecific ? options : [...options, ...WORDS], isSpecific };
}

/** Takes the `a.b.` off the end. */
function splitQualifiers(tokens: Token[]): { qualifiers: string[]; rest: Token[] } {
  const [rest, qualifiers] = [[...tokens], [] as string[]];
  while (isSign(rest.at(-1), ".") && isName(rest.at(-2))) qualifiers.unshift(rest.splice(-2)[0]!.text);
  return { qualifiers, rest };
}

async function refsOf({ table, branch }: Mention, kind: string, known: Catalogs): Promise<Suggestion[]> {
  const { branches, tags } = await known.refs(table);
  if (kind === "branch") return branches.map(({ name }) => ({ label: name, type: "branch" }));
  return tags
    .filter((tag) => tag.branch === branch)
    .map(({ name, snapshotId }) => ({ label: name, type: "tag", detail: `#${snapshotId}` }));
}

async function placesUnder(
  path: string[],
  scope: SqlScope,
  known: Catalogs,
  withTables: boolean,
): Promise<Suggestion[]> {
  const catalogs = await known.catalogs();
  const catalog = path.length === 0 ? scope.catalog : catalogs.find((name) => path.length === 1 && name === path[0]);
  const [tables, databases] = await Promise.all([
    withTables ? known.tables(databaseNamed(path, scope)) : [],
    catalog === undefined ? [] : known.databases(catalog),
  ]);
  const all = (names: string[], type: Suggestion["type"], boost: number): Suggestion[] =>
    names.map((label) => ({ label, type, boost }));
  return [
    ...all(tables, "table", 2),
    ...all(databases, "database", 1),
    ...all(path.length ? [] : catalogs, "catalog", 0),
  ];
}

async function columnsOf(mentions: Mention[], qualifier: string | undefined, known: Catalogs): Promise<Suggestion[]> {
  const isMeant = ({ alias, table, isSystem }: Mention): boolean =>
    !isSystem && (qualifier === undefined || (alias ?? table.table).toLowerCase() === qualifier.toLowerCase());
  const lists = await Promise.all(mentions.filter(isMeant).map(({ table, branch }) => known.columns(table, branch)));
  const byName = new Map(lists.flat().map((column) => [column.name, column]));
  return [...byName.values()].map(({ name, sqlType }) => ({ label: name, type: "column", detail: sqlType, boost: 2 }));
}
