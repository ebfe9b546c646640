// A scripted backend behind Tauri's IPC, so that tests run the page's own bridge too.
import type { Channel } from "@tauri-apps/api/core";
import { mockIPC, mockWindows } from "@tauri-apps/api/mocks";
import { Failure } from "../src/backend/call";
import type { Column, Commands, Diff, Outcome, Progress, Review, RowSet } from "../src/backend/model";
import type { Value } from "../src/kit/grid/source";
import { FakeMenuBar } from "./fakeMenuBar";
import { catalog, column, HISTORY, INSPECTION, ORDER_COLUMNS, orderRow, ORDERS, tablesNamed } from "./fixtures";

interface Running {
  report: (progress: Progress) => void;
  /** Rejects once the page cancels the job. */
  untilCancelled: () => Promise<never>;
}

export type Handlers = {
  [C in keyof Commands]?: (
    request: Commands[C]["request"],
    job: Running,
  ) => Commands[C]["reply"] | Promise<Commands[C]["reply"]>;
};

interface Invocation {
  command: keyof Commands;
  request: never;
  job: number;
  progress: Channel<Progress>;
}

/** Each file there exports the answers that one feature needs in every test. */
const FEATURES = import.meta.glob<(backend: FakeBackend) => Handlers>("./handlers/*.ts", {
  eager: true,
  import: "default",
});

let lastId = 0;

export class FakeBackend {
  /** What the native dialog answers. */
  picked: string | string[] | null = null;
  /** What `write_state` has put on disk, by name. */
  readonly states = new Map<string, string>();
  readonly menuBar = new FakeMenuBar();
  readonly openRows = new Map<number, (index: number) => Value[]>();
  private readonly calls: Invocation[] = [];
  private readonly cancellers = new Map<number, () => void>();

  private readonly handlers: Handlers = {
    list_catalogs: () => [catalog("sample", { isSample: true })],
    read_state: ({ name }) => this.states.get(name) ?? null,
    write_state: ({ name, json }) => (json === null ? this.states.delete(name) : this.states.set(name, json), null),
    list_queries: () => ({ folder: "/data/queries", queries: [] }),
    list_databases: () => ["sales"],
    list_tables: () => tablesNamed("customers", "orders"),
    describe_table: () => ({
      columns: ORDER_COLUMNS,
      primaryKey: ["order_id"],
      partitionKeys: [],
      options: { bucket: "1" },
      comment: null,
      snapshotId: 6,
    }),
    open_rows: () => this.rowSet(ORDER_COLUMNS, 100_000_000, orderRow),
    read_rows: ({ id, offset, limit }) => ({
      rows: Array.from({ length: limit }, (_, index) => this.openRows.get(id)!(offset + index)),
    }),
    close_rows: ({ id }) => (this.openRows.delete(id), null),
    read_history: () => HISTORY,
    fingerprint_table: () => "1",
    diff_versions: () => this.diff(),
    split_sql: ({ script }) =>
      script.split("\n").map((text, index) => ({ text, start: { line: index + 1, column: 1 } })),
    inspect_files: () => INSPECTION,
    discard_review: () => null,
    commit_review: () => ({
      kind: "written",
      write: {
        table: ORDERS,
        branch: "main",
        snapshotId: 7,
        counts: { inserted: 1, updated: 1, deleted: 0 },
        summary: "1 inserted, 1 updated",
        notes: [],
      },
    }),
  };

  constructor() {
    mockWindows("main");
    mockIPC((name, payload) => this.invoke(name, payload as unknown as Invocation), { shouldMockEvents: true });
    for (const handlersFor of Object.values(FEATURES)) this.on(handlersFor(this));
  }

  on(handlers: Handlers): void {
    Object.assign(this.handlers, handlers);
  }

  requests<C extends keyof Commands>(wanted: C): Commands[C]["request"][] {
    return this.calls.filter(({ command }) => command === wanted).map(({ request }) => request);
  }

  rowSet(columns: Column[], rowCount: number, rowAt: (index: number) => Value[]): RowSet {
    this.openRows.set(++lastId, rowAt);
    return { id: lastId, columns, rowCount };
  }

  rowsOf(names: string[], rows: Value[][]): RowSet {
    return this.rowSet(
      names.map((name) => column(name)),
      rows.length,
      (index) => rows[index]!,
    );
  }

  /** Changes one order's amount from 99.90, and adds another order. */
  diff(amount = "89.90"): Diff {
    const rows = [
      ["update_before", "1041", "Acme", "99.90", null],
      ["update_after", "1041", "Acme", amount, null],
      ["insert", "2000", "Borel", "35.00", ""],
    ];
    return {
      counts: { inserted: 1, updated: 1, deleted: 0 },
      changedColumns: ["amount"],
      schemaChanges: ["Added column note STRING"],
      rows: this.rowSet([column("_change"), ...ORDER_COLUMNS], rows.length, (index) => rows[index]!),
    };
  }

  staged(review: Partial<Review> = {}): Outcome {
    return {
      kind: "staged",
      review: {
        id: 1,
        table: ORDERS,
        branch: "main",
        diff: this.diff(),
        message: "Update orders",
        notes: [],
        canBranch: true,
        ...review,
      },
    };
  }

  private invoke(name: string, invocation: Invocation): unknown {
    if (name === "pick_paths") return [this.picked ?? []].flat();
    if (name.startsWith("plugin:menu|")) return this.menuBar.invoke(name, invocation);
    const { command, request, job, progress } = invocation;
    if (name === "cancel") return this.cancellers.get(job)?.();
    this.calls.push(invocation);
    const handler = this.handlers[command];
    if (!handler) throw new Error(`The test gave no answer for ${command}`);
    const cancelled = new Failure({ kind: "cancelled", message: "Cancelled. Nothing was changed." });
    return handler(request, {
      report: progress.onmessage,
      untilCancelled: () => new Promise((_, reject) => this.cancellers.set(job, () => reject(cancelled))),
    });
  }
}
