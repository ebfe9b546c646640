// Queries as plain .sql files: opening, saving, renaming and deleting them.
import { create } from "zustand";
import { call } from "../../backend/call";
import { keep } from "../../backend/kept";
import type { SavedQuery, SqlScope } from "../../backend/model";
import { queryClient, read } from "../../backend/queries";
import { ask } from "../../kit/ask";
import { announce, reportingFailure } from "../workspace/announcements";
import {
  activateTab,
  movedScope,
  openQuery,
  updateTab,
  useWorkspace,
  type Place,
  type QueryTab,
} from "../workspace/tabs";

/** Where each was saved from, which its file does not say. */
const useScopes = create<{ scopes: Map<string, SqlScope> }>(() => ({ scopes: new Map() }));
keep<{ scopes: Map<string, SqlScope> }, [string, SqlScope][]>(useScopes, {
  name: "query-scopes",
  title: "saved queries’ databases",
  format: 1,
  save: ({ scopes }) => [...scopes],
  restore: (entries) => ({ scopes: new Map(entries) }),
});

function setScope(name: string, scope: SqlScope | undefined): void {
  const scopes = new Map(useScopes.getState().scopes);
  if (scope) scopes.set(name, scope);
  else scopes.delete(name);
  useScopes.setState({ scopes });
}

export function moveSavedQueries(from: Place, to: Place): void {
  useScopes.setState(({ scopes }) => ({
    scopes: new Map([...scopes].map(([name, scope]) => [name, movedScope(scope, from, to)])),
  }));
}

function tabOf(name: string): QueryTab | undefined {
  return useWorkspace.getState().tabs.find((tab): tab is QueryTab => tab.kind === "query" && tab.saved?.name === name);
}

/** As the file is now: another program may have changed it since it was listed. */
async function readFile(name: string): Promise<SavedQuery | undefined> {
  return (await call("list_queries", null)).queries.find((query) => query.name === name);
}

function listAgain(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: read("list_queries", null).queryKey });
}

/** `place` is for a file that was not saved from here. */
export function openSavedQuery({ name }: SavedQuery, place: Place | null): void {
  reportingFailure(async () => {
    const saved = await readFile(name);
    const tab = tabOf(name);
    const isOutdated = tab && saved && tab.text === tab.saved?.text && tab.text !== saved.text;
    if (tab && !isOutdated) return activateTab(tab.id);
    if (!saved) return listAgain().then(() => Promise.reject(new Error(`The file ${name}.sql is gone.`)));
    const here = place && { catalog: place.catalog, database: place.database ?? null, checkout: null };
    const scope = tab?.scope ?? useScopes.getState().scopes.get(name) ?? here;
    if (!scope) throw new Error("Open a warehouse first, for the query to run in.");
    useWorkspace.setState(({ tabs }) => ({ tabs: tabs.filter(({ id }) => id !== tab?.id) }));
    openQuery(scope, saved.text, { saved });
  });
}

async function write(tab: QueryTab, name: string, replaces: string | null): Promise<void> {
  const saved = { name, text: tab.text };
  await call("save_query", { query: saved, replaces });
  updateTab(tab, { saved });
  setScope(name, tab.scope);
  announce(`Saved ${name}.sql`);
  await listAgain();
}

export function saveQuery(tab: QueryTab): void {
  const { saved } = tab;
  if (!saved) return saveQueryAs(tab);
  reportingFailure(async () => {
    const file = await readFile(saved.name);
    if (!file || file.text === saved.text) return write(tab, saved.name, file?.name ?? null);
    await ask({
      title: `${saved.name}.sql has changed`,
      explanation: "Another program changed the file after you opened it. To keep both, cancel and use Save query as.",
      verb: "Replace the file",
      isDangerous: true,
      act: () => write(tab, saved.name, saved.name),
    });
  });
}

function withoutSuffix(name: string): string {
  return name.replace(/\.sql$/i, "");
}

export function saveQueryAs(tab: QueryTab): void {
  reportingFailure(async () => {
    await ask({
      title: "Save query",
      explanation: `It becomes a plain .sql file in ${(await call("list_queries", null)).folder}.`,
      input: { label: "Query name", placeholder: "Revenue by region", initial: tab.saved?.name },
      verb: "Save",
      act: (name) => write(tab, withoutSuffix(name), null),
    });
  });
}

export function renameSavedQuery({ name }: SavedQuery): void {
  void ask({
    title: `Rename ${name}`,
    explanation: "Its .sql file is renamed too.",
    input: { label: "Query name", initial: name },
    verb: "Rename",
    act: async (answer) => {
      const [to, file] = [withoutSuffix(answer), await readFile(name)];
      if (!file) throw new Error(`The file ${name}.sql is gone.`);
      await call("save_query", { query: { ...file, name: to }, replaces: name });
      const [tab, scope] = [tabOf(name), useScopes.getState().scopes.get(name)];
      if (tab) updateTab(tab, { saved: { name: to, text: tab.saved!.text } });
      setScope(name, undefined);
      setScope(to, scope);
      await listAgain();
    },
  });
}

export function deleteSavedQuery({ name }: SavedQuery): void {
  void ask({
    title: `Delete ${name}`,
    explanation: `This deletes the file ${name}.sql. A tab that has it open keeps its text.`,
    verb: "Delete query",
    isDangerous: true,
    act: async () => {
      await call("delete_query", { name });
      const tab = tabOf(name);
      if (tab) updateTab(tab, { saved: undefined });
      setScope(name, undefined);
      announce(`Deleted ${name}.sql`);
      await listAgain();
    },
  });
}
