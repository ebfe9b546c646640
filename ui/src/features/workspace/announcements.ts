// The latest thing that was done, which the status bar says.
import { create } from "zustand";

export const useAnnouncement = create<{ text: string | null }>(() => ({ text: null }));

const SHOWN_MILLIS = 12_000;
let clearing: ReturnType<typeof setTimeout> | undefined;

export function announce(text: string): void {
  useAnnouncement.setState({ text });
  clearTimeout(clearing);
  clearing = setTimeout(() => useAnnouncement.setState({ text: null }), SHOWN_MILLIS);
}
