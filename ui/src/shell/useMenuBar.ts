// Fills the native menu bar with commands, and keeps each entry enabled only while its command is on offer.
import { useEffect } from "react";
import { showMenuBar, type MenuEntry } from "../backend/menuBar";
import { reportingFailure } from "../features/workspace/announcements";
import { currentCommands, watchCommands, type Command } from "../kit/commands";
import { isDialogShowing } from "../kit/Dialog";
import { IS_MAC } from "../kit/keys";

type Entry = string | MenuEntry;

const LINE: Entry = { builtIn: "Separator" };

// A Mac sends copy and paste through this menu. Elsewhere the page handles those keys itself.
const MAC_EDIT: Entry[] = [
  ...(["Undo", "Redo"] as const).map((builtIn) => ({ builtIn })),
  LINE,
  ...(["Cut", "Copy", "Paste", "SelectAll"] as const).map((builtIn) => ({ builtIn })),
];

/** By title, the labels of commands. */
const MENUS: Record<string, Entry[]> = {
  ...(IS_MAC && { Anabranch: [{ builtIn: { About: null } }, LINE, { builtIn: "Hide" }, LINE, "Quit"] }),
  File: [
    ...["New query", "Import files…", LINE],
    ...["Open folder…", "New connection…", "Edit connection…", LINE],
    ...["Close tab", "Reopen closed query", ...(IS_MAC ? [] : [LINE, "Quit"])],
  ],
  ...(IS_MAC && { Edit: MAC_EDIT }),
  View: ["Command palette…", "Search tables", "Activity and undo", "Refresh", LINE, "Next tab", "Previous tab"],
  Table: ["New database…", "New table…", LINE, "New branch…", "New tag…", "Promote to main…"],
  Query: ["Run", "Run statement at cursor", "Cancel query", LINE, "Save query", "Save query as…", "Query history…"],
};

function offered(label: string): Command | undefined {
  const command = currentCommands().find((each) => each.label === label);
  return command?.isDisabled ? undefined : command;
}

export function useMenuBar(): void {
  useEffect(() => {
    let stop = (): void => undefined;
    // After the first frame, and not at all for a mount that strict mode takes back.
    const waiting = setTimeout(() =>
      reportingFailure(async () => {
        const bar = await showMenuBar(withKeys(), (label) => !isDialogShowing() && offered(label)?.run());
        const update = (): void => bar.enable((label) => offered(label) !== undefined);
        stop = watchCommands(update);
        update();
      }),
    );
    return () => {
      clearTimeout(waiting);
      stop();
    };
  }, []);
}

/** Only the window's own shortcuts: the menu bar would take a view's keys away from every other view. */
function withKeys(): Record<string, MenuEntry[]> {
  const commands = currentCommands(["window"]);
  const entryOf = (entry: Entry): MenuEntry =>
    typeof entry === "string" ? { label: entry, keys: commands.find(({ label }) => label === entry)?.keys } : entry;
  return Object.fromEntries(Object.entries(MENUS).map(([title, entries]) => [title, entries.map(entryOf)]));
}
