// What the user can do right now, by name. The palette lists these commands and the window binds their keys.
import { createContext, useContext, useEffect, useRef } from "react";
import type { Action } from "./Menu";

export interface Command extends Action {
  /** Bound to its keys, but left out of the palette. */
  isUnlisted?: boolean;
}

/** False inside a tab that is open behind another. */
export const IsInFront = createContext(true);

type Scope = "view" | "window";

const offers = new Set<{ commands: { current: Command[] }; scope: Scope }>();
const watchers = new Set<() => void>();

function notify(): void {
  for (const watcher of watchers) watcher();
}

/** Offers commands while the component is mounted and its tab is in front. The list need not be memoised. */
export function useCommands(commands: Command[], scope: Scope = "view"): void {
  const isInFront = useContext(IsInFront);
  const latest = useRef(commands);
  useEffect(() => {
    if (!isInFront) return;
    const offer = { commands: latest, scope };
    offers.add(offer);
    return () => {
      offers.delete(offer);
      notify();
    };
  }, [isInFront, scope]);
  useEffect(() => {
    latest.current = commands;
    notify();
  });
}

/** Those of the view come first, so they win a shortcut that the window has too. */
export function currentCommands(scopes: Scope[] = ["view", "window"]): Command[] {
  return scopes.flatMap((scope) =>
    [...offers].filter((offer) => offer.scope === scope).flatMap(({ commands }) => commands.current),
  );
}

/** Calls `watcher` whenever the commands may have changed. Returns the way to stop. */
export function watchCommands(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}
