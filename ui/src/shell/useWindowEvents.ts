// What the window as a whole responds to: shortcuts, regaining focus, and the browser's own context menu.
import { useEffect } from "react";
import { queryClient } from "../backend/queries";
import { currentCommands } from "../kit/commands";
import { isDialogShowing } from "../kit/Dialog";
import { matchesKeys } from "../kit/keys";

export function useWindowEvents(): void {
  useEffect(() => {
    const stop = new AbortController();
    const options = { signal: stop.signal };
    window.addEventListener("keydown", runShortcut, options);
    // Other programs write to the same tables while the user is away.
    window.addEventListener(
      "focus",
      () =>
        void queryClient.refetchQueries({ queryKey: ["read"], type: "active", stale: true }, { cancelRefetch: false }),
      options,
    );
    window.addEventListener("contextmenu", keepMenuForText, options);
    return () => stop.abort();
  }, []);
}

function isInText({ target }: Event): boolean {
  return target instanceof Element && target.closest("input, textarea, [contenteditable]") !== null;
}

function isForTyping(keys: string): boolean {
  return /^Mod\+(Shift\+)?[ZYACXV]$/.test(keys) || !/^(Mod|Ctrl)\+|^F\d/.test(keys);
}

function runShortcut(event: KeyboardEvent): void {
  if (event.defaultPrevented || isDialogShowing()) return;
  const command = currentCommands().find(
    ({ keys }) => keys && matchesKeys(keys, event) && !(isInText(event) && isForTyping(keys)),
  );
  if (!command) return;
  event.preventDefault();
  if (!command.isDisabled) command.run();
}

/** Anywhere else the menu would offer Back and Reload, which lose running work. */
function keepMenuForText(event: MouseEvent): void {
  if (!isInText(event) && getSelection()?.isCollapsed) event.preventDefault();
}
