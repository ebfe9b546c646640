// What the user can do right now, by name. The palette lists these commands and the window binds their keys.
import { createContext, useContext, useEffect, useRef } from "react";
import type { Action } from "./Menu";

export interface Command extends Action {
  /** Bound to its keys, but left out of the palette. */
  isUnlisted?: boolean;
}

/** False inside a tab that is open behind another. */
export const IsInFront = createContext(true);

const offers = new Set<{ commands: { current: Command[] }; isInTab: boolean }>();

/** Offers commands while the component is mounted and its tab is in front. The list need not be memoised. */
export function useCommands(commands: Command[], scope: "view" | "window" = "view"): void {
  const isInFront = useContext(IsInFront);
  const latest = useRef(commands);
  useEffect(() => {
    latest.current = commands;
  });
  useEffect(() => {
    if (!isInFront) return;
    const offer = { commands: latest, isInTab: scope === "view" };
    offers.add(offer);
    return () => void offers.delete(offer);
  }, [isInFront, scope]);
}

/** Those of the view come first, so they win a shortcut that the window has too. */
export function currentCommands(): Command[] {
  return [...offers].sort((a, b) => Number(b.isInTab) - Number(a.isInTab)).flatMap(({ commands }) => commands.current);
}
