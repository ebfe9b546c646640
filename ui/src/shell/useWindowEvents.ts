// What the window as a whole responds to: shortcuts, regaining focus, and the browser's own context menu.
import { useEffect, useEffectEvent } from "react";
import { queryClient, refresh } from "../backend/queries";
import { openFolder, useCurrentPlace } from "../features/catalog/catalogs";
import { focusSearch } from "../features/catalog/Sidebar";
import { pickAndImport } from "../features/import/startImport";
import { startQuery } from "../features/sql/startQuery";
import { closeTabs, cycleTabs, reopenQuery, useWorkspace } from "../features/workspace/tabs";
import { currentCommands } from "../kit/commands";
import { isDialogShowing } from "../kit/Dialog";
import { matchesKeys } from "../kit/keys";

export function useWindowEvents(): void {
  const place = useCurrentPlace();

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const command = currentCommands().find(({ keys }) => keys && matchesKeys(keys, event));
    if (command && !event.defaultPrevented && !isDialogShowing()) {
      event.preventDefault();
      if (!command.isDisabled) command.run();
    }
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented || isDialogShowing()) return;
    const shortcuts: Record<string, () => unknown> = {
      k: focusSearch,
      o: openFolder,
      r: refresh,
      t: () => (event.shiftKey ? reopenQuery() : place && startQuery(place)),
      i: () => place && pickAndImport(place),
      w: () => closeTabs(({ id }) => id === useWorkspace.getState().activeId),
      Tab: () => cycleTabs(event.shiftKey ? -1 : 1),
    };
    const run = shortcuts[event.code === "Tab" ? "Tab" : event.key.toLowerCase()];
    if (!run) return;
    event.preventDefault();
    run();
  });

  useEffect(() => {
    const stop = new AbortController();
    const options = { signal: stop.signal };
    window.addEventListener("keydown", onKeyDown, options);
    // Other programs write to the same tables while the user is away.
    window.addEventListener(
      "focus",
      () => void queryClient.refetchQueries({ queryKey: ["read"], type: "active", stale: true }),
      options,
    );
    window.addEventListener("contextmenu", keepMenuForText, options);
    return () => stop.abort();
  }, []);
}

/** Anywhere else the menu would offer Back and Reload, which lose the open tabs. */
function keepMenuForText(event: MouseEvent): void {
  const isEditable = (event.target as Element).closest("input, [contenteditable]");
  if (!isEditable && getSelection()?.isCollapsed) event.preventDefault();
}
