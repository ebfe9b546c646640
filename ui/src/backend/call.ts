// Calls one backend command, with progress and cancellation.
import { Channel, invoke } from "@tauri-apps/api/core";
import type { BackendError, Commands, ErrorKind, Position, Progress } from "./model";

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

// Starts from the clock so that a reloaded page does not reuse the id of a job that still runs.
let lastJob = Date.now() % 2 ** 31;

/** Aborting only asks the backend to stop: a write that was already published still resolves. */
export async function call<C extends keyof Commands>(
  command: C,
  request: Commands[C]["request"],
  { signal, onProgress }: CallOptions = {},
): Promise<Commands[C]["reply"]> {
  if (signal?.aborted) throw new Failure({ kind: "cancelled", message: "Cancelled." });
  const job = ++lastJob;
  const cancel = (): void => void invoke("cancel", { job });
  signal?.addEventListener("abort", cancel);
  try {
    return await invoke("call", { command, request, job, progress: new Channel<Progress>(onProgress) });
  } catch (thrown) {
    throw Failure.from(thrown);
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
