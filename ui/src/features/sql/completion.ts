// The editor's list of completions, filled from the catalog.
import { acceptCompletion, autocompletion, completionStatus, moveCompletionSelection } from "@codemirror/autocomplete";
import { selectedCompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";
import type { Commands, SqlScope } from "../../backend/model";
import { HISTORY_STEP, queryClient, read } from "../../backend/queries";
import { headOf } from "../../backend/versions";
import { suggest, type Catalogs } from "./suggestions";

const FRESH_MILLIS = 30_000;
const PATIENCE_MILLIS = 1500;

/** A slow or failing catalog gives nothing this time, and holds up no other suggestion. */
function lookUp<C extends keyof Commands>(
  command: C,
  request: Commands[C]["request"],
): Promise<Commands[C]["reply"] | undefined> {
  const answer = queryClient.fetchQuery({ ...read(command, request, { isQuiet: true }), staleTime: FRESH_MILLIS });
  const tooLate = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MILLIS));
  return Promise.race([answer.catch(() => undefined), tooLate]);
}

const CATALOGS: Catalogs = {
  catalogs: async () => (await lookUp("list_catalogs", null))?.map(({ name }) => name) ?? [],
  databases: async (catalog) => (await lookUp("list_databases", { catalog })) ?? [],
  tables: async (database) => {
    // Half-typed names are not sent to the catalog.
    if (!(await CATALOGS.databases(database.catalog)).includes(database.database)) return [];
    return (await lookUp("list_tables", database))?.flatMap(({ name, isPaimon }) => (isPaimon ? name : [])) ?? [];
  },
  columns: async (table, branch) => {
    if (!(await CATALOGS.tables({ catalog: table.catalog, database: table.database })).includes(table.table)) return [];
    return (await lookUp("describe_table", { table, version: headOf(branch) }))?.columns ?? [];
  },
  refs: async (table) => (await lookUp("read_history", { table, depth: HISTORY_STEP })) ?? { branches: [], tags: [] },
};

/** Nothing is selected until an arrow key says so, so Enter still ends a line; Tab takes the first. */
export function completion(scope: () => SqlScope): Extension {
  async function source({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
    const found = await suggest(state.doc.toString(), pos, scope(), CATALOGS);
    if (!found || !(explicit || found.isSpecific || found.from < pos)) return null;
    const options = found.options.map((option) => ({ detail: option.type, ...option }));
    return { from: found.from, options, validFor: /^[\p{L}\p{N}_]*$/u };
  }
  return [
    autocompletion({ override: [source], icons: false, selectOnOpen: false, interactionDelay: 0 }),
    keymap.of([{ key: "Tab", run: acceptFirst }]),
  ];
}

function acceptFirst(view: EditorView): boolean {
  if (completionStatus(view.state) !== "active") return false;
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}
