// Calls one backend command, with progress and cancellation.
import { Channel, invoke } from "@tauri-apps/api/core";
import type { BackendError, Commands, ErrorKind, Position, Progress } from "./model";

export interface CallOptions {
  signal?: AbortSignal;
  /** Given for work that the user started. */
  onProgress?: (progress: Progress) => void;
  /** Fails on a locked catalog instead of asking for its secrets. */
  isQuiet?: boolean;
}

/** Resolves to whether the catalog that `failure` is about has been unlocked. */
type Unlocker = (failure: Failure, isUsersWork: boolean) => Promise<boolean>;

let unlock: Unlocker = () => Promise.resolve(false);

export function setUnlocker(unlocker: Unlocker): void {
  unlock = unlocker;
}

/** Aborting only asks the backend to stop: a write that was already published still resolves. */
export async function call<C extends keyof Commands>(
  command: C,
  request: Commands[C]["request"],
  options: CallOptions = {},
): Promise<Commands[C]["reply"]> {
  for (;;) {
    try {
      return await callOnce(command, request, options);
    } catch (thrown) {
      const failure = Failure.from(thrown);
      if (failure.kind !== "needsSecret") throw failure;
      failure.catalog = catalogIn(request);
      if (options.isQuiet || !(await unlock(failure, options.onProgress !== undefined))) throw failure;
    }
  }
}

function catalogIn(request: unknown): string | null {
  if (!(request instanceof Object)) return null;
  if ("catalog" in request && typeof request.catalog === "string") return request.catalog;
  return Object.values(request).map(catalogIn).find(Boolean) ?? null;
}

/** Asks for the secrets that `failure` lacked, even if the user has declined before. */
export function unlockFor(failure: Failure): Promise<boolean> {
  return unlock(failure, true);
}

// Starts from the clock so that a reloaded page does not reuse the id of a job that still runs.
let lastJob = Date.now() % 2 ** 31;

async function callOnce<C extends keyof Commands>(
  command: C,
  request: Commands[C]["request"],
  { signal, onProgress }: CallOptions,
): Promise<Commands[C]["reply"]> {
  if (signal?.aborted) throw new Failure({ kind: "cancelled", message: "Cancelled." });
  const job = ++lastJob;
  const cancel = (): void => void invoke("cancel", { job });
  signal?.addEventListener("abort", cancel);
  try {
    return await invoke("call", { command, request, job, progress: new Channel<Progress>(onProgress) });
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

/** Lets go of a row set. Nobody could act on a failure, and the backend logs it. */
export function releaseRows({ id }: { id: number }): void {
  call("close_rows", { id }).catch(() => undefined);
}

export class Failure extends Error {
  readonly kind: ErrorKind;
  readonly hint: string | null;
  readonly position: Position | null;
  /** For a missing secret, the catalog that the request named. */
  catalog: string | null = null;

  constructor(error: Pick<BackendError, "kind" | "message"> & Partial<BackendError>) {
    super(error.message);
    this.kind = error.kind;
    this.hint = error.hint ?? null;
    this.position = error.position ?? null;
  }

  static from(thrown: unknown): Failure {
    if (thrown instanceof Failure) return thrown;
    if (thrown instanceof Object && "kind" in thrown && "message" in thrown) return new Failure(thrown as BackendError);
    return new Failure({ kind: "internal", message: thrown instanceof Error ? thrown.message : String(thrown) });
  }
}
