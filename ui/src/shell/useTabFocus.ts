// Keeps the keyboard's place when the tab that had the focus goes behind another, or closes.
import { useEffect, useState, type FocusEvent } from "react";

const PANEL = ".tab-panels > *";

/** Returns the handler for focus inside the tab panels. */
export function useTabFocus(activeId: number | null): (event: FocusEvent<HTMLElement>) => void {
  const [lastFocused] = useState(() => new WeakMap<Element, HTMLElement>());
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      const focused = document.activeElement;
      const panel = document.querySelector(`${PANEL}:not([data-inert])`);
      if (!panel || (focused !== document.body && !focused?.closest("[data-inert]"))) return;
      const last = lastFocused.get(panel);
      const target = last?.isConnected ? last : document.querySelector<HTMLElement>(".tab-handle[data-selected]");
      target?.focus({ preventScroll: true });
    });
    return () => cancelAnimationFrame(frame);
  }, [activeId, lastFocused]);
  return ({ target }) => {
    const panel = target.closest(PANEL);
    if (panel) lastFocused.set(panel, target);
  };
}
