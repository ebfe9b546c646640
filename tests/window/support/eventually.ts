// Waits for something that happens in another process.
import { setTimeout as sleep } from "node:timers/promises";

/** Generous, because a debug build on a busy machine is slow; it costs nothing when things work. */
const PATIENCE_MILLIS = 60_000;

/** Tries until `attempt` stops throwing, and throws its last error if it never does. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MILLIS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
