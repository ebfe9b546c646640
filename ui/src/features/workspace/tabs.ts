// What is open in the window: its tabs, and the place in the catalog where the user is working.
import { create } from "zustand";
import type { SqlScope, TableId, Version } from "../../backend/model";
import { headOf, MAIN, sameTable } from "../../backend/versions";
import { shortcut } from "../../kit/format";
import { announce } from "./announcements";

export type TablePage = "data" | "history" | "refs" | "schema" | "files";

export interface TableTab {
  kind: "table";
  id: number;
  table: TableId;
  version: Version;
  page: TablePage;
}

export interface QueryTab {
  kind: "query";
  id: number;
  number: number;
  scope: SqlScope;
  text: string;
}

export type Tab = TableTab | QueryTab;

/** A catalog, a database or a table. */
export interface Place {
  catalog: string;
  database?: string;
  table?: string;
}

interface Workspace {
  tabs: Tab[];
  activeId: number | null;
  /** Closed queries, newest last, so that a slip does not lose what was typed. */
  closed: QueryTab[];
  /** Where a new query or an import starts from. */
  place: Place | null;
}

export const useWorkspace = create<Workspace>(() => ({ tabs: [], closed: [], activeId: null, place: null }));

let lastId = 0;

export function placeOf(tab: Tab): Place {
  if (tab.kind === "table") return tab.table;
  return tab.scope.checkout?.table ?? { catalog: tab.scope.catalog, database: tab.scope.database ?? undefined };
}

export function tableAt({ catalog, database, table }: Place): TableId | null {
  return database === undefined || table === undefined ? null : { catalog, database, table };
}

export function goTo(place: Place): void {
  useWorkspace.setState({ place });
}

export function activateTab(id: number): void {
  const tab = useWorkspace.getState().tabs.find((each) => each.id === id);
  if (tab) useWorkspace.setState({ activeId: id, place: placeOf(tab) });
}

function addTab(tab: Tab): void {
  useWorkspace.setState(({ tabs }) => ({ tabs: [...tabs, tab] }));
  activateTab(tab.id);
}

export function updateTab<T extends Tab>({ id }: T, change: Partial<T>): void {
  useWorkspace.setState(({ tabs }) => ({ tabs: tabs.map((tab) => (tab.id === id ? { ...tab, ...change } : tab)) }));
}

function tabOf(table: TableId): TableTab | undefined {
  return useWorkspace
    .getState()
    .tabs.find((tab): tab is TableTab => tab.kind === "table" && sameTable(tab.table, table));
}

/** The version that the user is working on: that of the active query's checkout, or of the table's tab. */
export function versionInView(table: TableId): Version {
  const { tabs, activeId } = useWorkspace.getState();
  const active = tabs.find(({ id }) => id === activeId);
  const checkout = active?.kind === "query" ? active.scope.checkout : null;
  if (checkout && sameTable(checkout.table, table)) return headOf(checkout.branch);
  return tabOf(table)?.version ?? headOf(MAIN);
}

/** A table has one tab, which keeps its version and page unless `show` names others. */
export function openTable(table: TableId, show: Partial<Pick<TableTab, "version" | "page">> = {}): void {
  const tab = tabOf(table);
  if (!tab) return addTab({ kind: "table", id: ++lastId, table, version: headOf(MAIN), page: "data", ...show });
  updateTab(tab, show);
  activateTab(tab.id);
}

export function openQuery(scope: SqlScope, text: string): void {
  const numbers = useWorkspace.getState().tabs.map((tab) => (tab.kind === "query" ? tab.number : 0));
  addTab({ kind: "query", id: ++lastId, number: Math.max(0, ...numbers) + 1, scope, text });
}

export function closeTabs(shouldClose: (tab: Tab) => boolean): void {
  const { tabs, closed, activeId } = useWorkspace.getState();
  const queries = tabs.filter(shouldClose).filter((tab) => tab.kind === "query");
  const kept = tabs.filter((tab) => !shouldClose(tab));
  const position = tabs.findIndex(({ id }) => id === activeId);
  const next = kept.find((tab) => tabs.indexOf(tab) >= position) ?? kept.at(-1);
  useWorkspace.setState({ tabs: kept, closed: [...closed, ...queries], activeId: next?.id ?? null });
  if (next && next.id !== activeId) activateTab(next.id);
  if (queries.length > 0) announce(`Closed the query. ${shortcut("Shift+T")} brings it back.`);
}

export function reopenQuery(): void {
  const { closed } = useWorkspace.getState();
  const last = closed.at(-1);
  useWorkspace.setState({ closed: closed.slice(0, -1) });
  if (last) openQuery(last.scope, last.text);
}

export function cycleTabs(step: 1 | -1): void {
  const { tabs, activeId } = useWorkspace.getState();
  const next = tabs.at((tabs.findIndex(({ id }) => id === activeId) + step) % tabs.length);
  if (next) activateTab(next.id);
}
