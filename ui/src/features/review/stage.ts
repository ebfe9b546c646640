// How the window sends any write: to be staged, and not committed until it has been looked at.
import { Failure } from "../../backend/call";
import type { WriteOptions } from "../../backend/model";
import { ask } from "../../kit/ask";

const FOR_REVIEW: WriteOptions = { mode: "review", message: null };

let hasTyped = false;
let underWay = 0;
addEventListener("keydown", ({ repeat }) => (hasTyped ||= !repeat), true);

/** If so, the user has gone on to something else, whose next Enter must not commit the write. */
export function hasTypedSinceStaging(): boolean {
  return hasTyped;
}

/** A write that is unsafe beside a streaming job is sent again if the user says that the job has stopped. */
export async function stage<T>(send: (write: WriteOptions) => Promise<T>): Promise<T> {
  // What was typed since an earlier write began still counts against that one.
  if (underWay++ === 0) hasTyped = false;
  try {
    return await send(FOR_REVIEW);
  } catch (thrown) {
    const failure = Failure.from(thrown);
    if (failure.kind !== "streamingJob") throw failure;
    const isStopped = await ask({
      title: "A streaming job writes to this table",
      explanation: failure.message,
      verb: "The job is stopped: write anyway",
      isDangerous: true,
    });
    if (!isStopped) throw failure;
    return await send({ ...FOR_REVIEW, jobStopped: true });
  } finally {
    underWay--;
  }
}
