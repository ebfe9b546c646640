// The latest thing that was done, which the status bar says, and the latest that failed with no view of its own.
import { create } from "zustand";
import { Failure } from "../../backend/call";

export const useAnnouncement = create<{ text: string | null }>(() => ({ text: null }));

const SHOWN_MILLIS = 12_000;
let clearing: ReturnType<typeof setTimeout> | undefined;

export function announce(text: string): void {
  useAnnouncement.setState({ text });
  clearTimeout(clearing);
  clearing = setTimeout(() => useAnnouncement.setState({ text: null }), SHOWN_MILLIS);
}

export const useLastFailure = create<{ failure: Failure | null }>(() => ({ failure: null }));

/** For work that a menu or shortcut starts. */
export function reportingFailure(work: () => Promise<void>): void {
  useLastFailure.setState({ failure: null });
  work().catch((thrown) => useLastFailure.setState({ failure: Failure.from(thrown) }));
}
