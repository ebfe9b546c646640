// What is open in the window: its tabs, and the place in the catalog where the user is working.
import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import type { SavedQuery, SqlEngine, SqlScope, TableId, Version } from "../../backend/model";
import { headOf, MAIN, sameTable } from "../../backend/versions";
import { shortcut } from "../../kit/format";
import { announce } from "./announcements";

export const TABLE_PAGES = ["data", "history", "trace", "refs", "schema", "files"] as const;
export type TablePage = (typeof TABLE_PAGES)[number];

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
  engine?: SqlEngine;
  /** Its file, as it was when last opened or saved. */
  saved?: SavedQuery;
}

export type Tab = TableTab | QueryTab;

/** A catalog, a database or a table. */
export interface Place {
  catalog: string;
  database?: string;
  table?: string;
}

export interface Workspace {
  tabs: Tab[];
  activeId: number | null;
  /** Closed queries, newest last, so that a slip does not lose what was typed. */
  closed: QueryTab[];
  /** Where a new query or an import starts from. */
  place: Place | null;
}

export const useWorkspace = create<Workspace>(() => ({ tabs: [], closed: [], activeId: null, place: null }));

/** Unlike the tabs themselves, these stay the same while a query is typed. */
export function useTabIds(): number[] {
  return useWorkspace(useShallow(({ tabs }) => tabs.map(({ id }) => id)));
}

export function useTab(id: number | null): Tab | undefined {
  return useWorkspace(({ tabs }) => tabs.find((tab) => tab.id === id));
}

const MOST_CLOSED = 20;

let lastId = 0;

/** Above those of the tabs that a restart brought back, and never that of a tab just closed. */
function newId(): number {
  lastId = Math.max(lastId, ...useWorkspace.getState().tabs.map(({ id }) => id)) + 1;
  return lastId;
}

export function titleOf(tab: Tab): string {
  return tab.kind === "table" ? tab.table.table : (tab.saved?.name ?? `Query ${tab.number}`);
}

export function isWithin(place: Place, outer: Place): boolean {
  return (["catalog", "database", "table"] as const).every((part) => (outer[part] ?? place[part]) === place[part]);
}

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

export function updateTab<T extends Tab>({ id }: Pick<T, "id">, change: Partial<T>): void {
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
  if (!tab) return addTab({ kind: "table", id: newId(), table, version: headOf(MAIN), page: "data", ...show });
  updateTab(tab, show);
  activateTab(tab.id);
}

export function openQuery(scope: SqlScope, text: string, more: Pick<QueryTab, "engine" | "saved"> = {}): void {
  const numbers = useWorkspace.getState().tabs.map((tab) => (tab.kind === "query" ? tab.number : 0));
  addTab({ kind: "query", id: newId(), number: Math.max(0, ...numbers) + 1, scope, text, ...more });
}

export function closeTabs(shouldClose: (tab: Tab) => boolean): void {
  const { tabs, closed, activeId } = useWorkspace.getState();
  const queries = tabs.filter(shouldClose).filter((tab): tab is QueryTab => tab.kind === "query" && tab.text !== "");
  const kept = tabs.filter((tab) => !shouldClose(tab));
  const position = tabs.findIndex(({ id }) => id === activeId);
  const next = kept.find((tab) => tabs.indexOf(tab) >= position) ?? kept.at(-1);
  useWorkspace.setState({
    tabs: kept,
    closed: [...closed.slice(-MOST_CLOSED), ...queries],
    activeId: next?.id ?? null,
  });
  if (next && next.id !== activeId) activateTab(next.id);
  if (queries.length > 0) announce(`Closed the query. ${shortcut("Shift+T")} brings it back.`);
}

export function reopenQuery(): void {
  const { closed } = useWorkspace.getState();
  const last = closed.at(-1);
  useWorkspace.setState({ closed: closed.slice(0, -1) });
  if (last) openQuery(last.scope, last.text, { engine: last.engine, saved: last.saved });
}

export function cycleTabs(step: 1 | -1): void {
  const { tabs, activeId } = useWorkspace.getState();
  const next = tabs.at((tabs.findIndex(({ id }) => id === activeId) + step) % tabs.length);
  if (next) activateTab(next.id);
}

export function moveTab(id: number, to: number): void {
  const { tabs } = useWorkspace.getState();
  const moved = tabs.filter((tab) => tab.id === id);
  useWorkspace.setState({ tabs: tabs.filter((tab) => tab.id !== id).toSpliced(Math.max(0, to), 0, ...moved) });
}

/** Follows a renamed catalog or table. */
export function movePlace(from: Place, to: Place): void {
  const moved = <P extends Place>(place: P): P => movedPlace(place, from, to);
  const movedQuery = (tab: QueryTab): QueryTab => ({ ...tab, scope: movedScope(tab.scope, from, to) });
  useWorkspace.setState(({ tabs, closed, place }) => ({
    tabs: tabs.map((tab) => (tab.kind === "table" ? { ...tab, table: moved(tab.table) } : movedQuery(tab))),
    closed: closed.map(movedQuery),
    place: place && moved(place),
  }));
}

export function movedScope({ catalog, database, checkout }: SqlScope, from: Place, to: Place): SqlScope {
  const followed = checkout && { ...checkout, table: movedPlace(checkout.table, from, to) };
  return { catalog: movedPlace({ catalog }, from, to).catalog, database, checkout: followed };
}

function movedPlace<P extends Place>(place: P, from: Place, to: Place): P {
  return isWithin(place, from) ? { ...place, ...to } : place;
}

/** Leaves a place that is gone. Queries stay open: they hold text that the user wrote. */
export function leavePlace(gone: Place): void {
  closeTabs((tab) => tab.kind === "table" && isWithin(tab.table, gone));
  const { place } = useWorkspace.getState();
  if (!place || !isWithin(place, gone)) return;
  const { catalog, database, table } = gone;
  const parent = table === undefined ? { catalog } : { catalog, database };
  useWorkspace.setState({ place: database === undefined ? null : parent });
}
