// The commands that are on offer wherever the user is.
import { Command as Palette, Database, FileUp, FolderOpen, GitBranchPlus, Plug } from "lucide-react";
import { RefreshCw, RotateCcwClock, ScrollText, Search, Settings2, SquareTerminal, Table2, Tag, X } from "lucide-react";
import type { ReactNode } from "react";
import { closeWindow } from "../backend/desktop";
import { flushKept } from "../backend/kept";
import { refresh } from "../backend/queries";
import { showActivity } from "../features/activity/ActivityDialog";
import { openFolder, useCurrentPlace } from "../features/catalog/catalogs";
import { createDatabase } from "../features/catalog/manage";
import { createTable } from "../features/catalog/NewTableDialog";
import { focusSearch, focusTree } from "../features/catalog/Sidebar";
import { editConnection, newConnection } from "../features/connections/actions";
import { useConnection } from "../features/connections/useConnection";
import { pickAndImport } from "../features/import/startImport";
import { createBranch } from "../features/refs/actions";
import { createTag } from "../features/refs/tags";
import { clearQueryHistory, showQueryHistory } from "../features/sql/QueryHistory";
import { startQuery } from "../features/sql/startQuery";
import { reportingFailure } from "../features/workspace/announcements";
import {
  activateTab,
  closeTabs,
  cycleTabs,
  moveTab,
  reopenQuery,
  useTabIds,
  useWorkspace,
} from "../features/workspace/tabs";
import { useCommands, type Command } from "../kit/commands";
import { showPalette } from "./Palette";
import { useMenuBar } from "./useMenuBar";

/** A component of its own, so that the rest of the window is not drawn again whenever the commands change. */
export function WindowCommands(): ReactNode {
  useCommands([...GENERAL, ...usePlaceCommands(), ...useTabCommands()], "window");
  useMenuBar();
  return null;
}

const GENERAL: Command[] = [
  { label: "Command palette…", icon: Palette, keys: "Mod+P", isUnlisted: true, run: showPalette },
  { label: "Command palette…", keys: "Mod+Shift+P", isUnlisted: true, run: showPalette },
  { label: "Command palette…", keys: "F1", isUnlisted: true, run: showPalette },
  { label: "Search tables", icon: Search, keys: "Mod+K", run: focusSearch },
  { label: "Go to the tree", keys: "Mod+Shift+E", run: focusTree },
  { label: "Open folder…", icon: FolderOpen, keys: "Mod+O", run: openFolder },
  { label: "New connection…", icon: Plug, run: newConnection },
  { label: "Query history…", icon: ScrollText, keys: "Mod+Shift+H", run: showQueryHistory },
  { label: "Clear query history…", run: clearQueryHistory },
  { label: "Activity and undo", icon: RotateCcwClock, run: () => showActivity() },
  { label: "Refresh", icon: RefreshCw, keys: "Mod+R", run: () => void refresh() },
  { label: "Quit", keys: "Mod+Q", run: () => reportingFailure(() => flushKept().then(closeWindow)) },
];

function usePlaceCommands(): Command[] {
  const place = useCurrentPlace();
  const connection = useConnection(place?.catalog);
  const isDisabled = !connection || connection.readOnly;
  return [
    { label: "New query", icon: SquareTerminal, keys: "Mod+T", isDisabled: !place, run: () => startQuery(place!) },
    { label: "Import files…", icon: FileUp, keys: "Mod+I", isDisabled, run: () => pickAndImport(place!) },
    { label: "New table…", icon: Table2, isDisabled, run: () => createTable(place!) },
    { label: "New database…", icon: Database, isDisabled, run: () => createDatabase(place!.catalog) },
    { label: "Edit connection…", icon: Settings2, isDisabled: !connection, run: () => editConnection(connection!) },
  ];
}

function useTabCommands(): Command[] {
  const ids = useTabIds();
  const activeId = useWorkspace((workspace) => workspace.activeId);
  const closed = useWorkspace((workspace) => workspace.closed);
  const position = ids.findIndex((id) => id === activeId);
  const tab = useWorkspace(({ tabs }) =>
    tabs.filter((each) => each.kind === "table").find(({ id }) => id === activeId),
  );
  const isUnwritable = useConnection(tab?.table.catalog)?.readOnly ?? true;
  const isDisabled = ids.length < 2;
  const move = (step: number) => () => moveTab(activeId!, position + step);
  return [
    {
      label: "New branch…",
      icon: GitBranchPlus,
      isDisabled: isUnwritable,
      run: () => createBranch(tab!.table, tab!.version),
    },
    { label: "New tag…", icon: Tag, isDisabled: isUnwritable, run: () => createTag(tab!.table, tab!.version) },
    {
      label: "Close tab",
      icon: X,
      keys: "Mod+W",
      isDisabled: position < 0,
      run: () => closeTabs(({ id }) => id === activeId),
    },
    { label: "Close other tabs", isDisabled, run: () => closeTabs(({ id }) => id !== activeId) },
    { label: "Reopen closed query", keys: "Mod+Shift+T", isDisabled: closed.length === 0, run: reopenQuery },
    { label: "Next tab", keys: "Mod+PageDown", isDisabled, run: () => cycleTabs(1) },
    { label: "Previous tab", keys: "Mod+PageUp", isDisabled, run: () => cycleTabs(-1) },
    { label: "Next tab", keys: "Ctrl+Tab", isUnlisted: true, run: () => cycleTabs(1) },
    { label: "Previous tab", keys: "Ctrl+Shift+Tab", isUnlisted: true, run: () => cycleTabs(-1) },
    { label: "Move tab right", keys: "Mod+Shift+PageDown", isDisabled, run: move(1) },
    { label: "Move tab left", keys: "Mod+Shift+PageUp", isDisabled, run: move(-1) },
    ...ids.slice(0, 9).map((id, index) => ({
      label: `Tab ${index + 1}`,
      keys: `Mod+${index + 1}`,
      isUnlisted: true,
      run: () => activateTab(id),
    })),
  ];
}
