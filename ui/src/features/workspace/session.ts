// Keeps the open tabs, each on its version and page, from one start to the next.
import { keep } from "../../backend/kept";
import { TABLE_PAGES, useWorkspace, type Tab, type Workspace } from "./tabs";

keep<Workspace, Workspace>(useWorkspace, {
  name: "workspace",
  title: "open tabs",
  format: 1,
  save: (workspace) => workspace,
  restore: ({ tabs, closed, activeId, place }) => {
    if (![...tabs, ...closed].every(isWhole)) throw new Error("A tab is incomplete.");
    return { tabs, closed, place, activeId: (tabs.find(({ id }) => id === activeId) ?? tabs[0])?.id ?? null };
  },
});

/** The tab bar is drawn from these, so one that lacks a part would fail at every start. */
function isWhole(tab: Tab): boolean {
  const names =
    tab.kind === "table"
      ? [tab.table.catalog, tab.table.database, tab.table.table, tab.version.branch]
      : [tab.text, tab.scope.catalog];
  const isKnown = tab.kind === "query" || TABLE_PAGES.includes(tab.page);
  return Number.isInteger(tab.id) && isKnown && names.every((name) => typeof name === "string");
}
