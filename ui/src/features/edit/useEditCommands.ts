// The commands that edit the selection, and paste.
import { useEffect, useEffectEvent } from "react";
import { pastedBlock } from "../../kit/grid/clipboard";
import { boundsOf } from "../../kit/grid/selection";
import { valueOf } from "../../kit/grid/source";
import type { GridState } from "../../kit/grid/useGrid";
import type { GridCommand } from "../grid/commands";
import { showRowHistory } from "../history/RowHistory";
import { deleted, duplicated, filled, pasted, restored } from "./changes";
import { draftOf, redoEdits, undoEdits } from "./drafts";
import { whyReadOnly, type EditedTable } from "./EditedTable";
import { blankRow, newEdit, typedColumns, type Edit } from "./edits";
import type { CellEditing } from "./useCellEditor";
import type { Changing } from "./useChanging";
import type { Laid } from "./useSheet";

export interface EditCommands {
  groups: GridCommand[][];
  addRow: () => void;
  deleteRows: () => void;
  undo: () => void;
  redo: () => void;
}

export function useEditCommands(
  table: EditedTable,
  grid: GridState,
  { sheet, sheetOf }: Laid,
  { pick, inTurn }: Changing,
  editor: CellEditing,
): EditCommands {
  const { of, key, columns, rules } = table;
  const { selection, shown } = grid;
  // With nothing selected, a paste goes after the last row.
  const { top, bottom, left, right } = selection
    ? boundsOf(selection)
    : { top: grid.rowCount, bottom: grid.rowCount - 1, left: 0, right: -1 };
  const selected = shown.slice(left, right + 1);
  const row = selection ? grid.rowAt(selection.focus.row) : undefined;

  function reveal(edit: Edit | undefined, place: number): void {
    const at = edit && sheetOf(draftOf(of).edits).rowOf(edit.id);
    if (at !== undefined) grid.select({ row: at, column: place });
    grid.takeFocus();
  }

  /** Undoes or redoes, and goes to what that changed. */
  const travel = (step: typeof undoEdits) => (): void =>
    inTurn(() => {
      const before = draftOf(of).edits;
      step(of);
      const after = draftOf(of).edits;
      const [earlier, later] = [new Set(before), new Set(after)];
      const [gone, come] = [before.find((edit) => !later.has(edit)), after.find((edit) => !earlier.has(edit))];
      const cells = { before: gone?.after ?? come?.before ?? null, after: come?.after ?? gone?.before ?? null };
      const place = shown.indexOf(typedColumns(cells)[0] ?? -1);
      reveal(come ?? gone, place < 0 ? left : place);
    });

  const toNewRow = ([first]: Edit[]): void => reveal(first, 0);
  const addRow = (): void => pick(0, -1)(() => [newEdit(null, blankRow(columns))], toNewRow);
  const deleteRows = (): void => pick(top, bottom)(deleted, grid.takeFocus);
  const setNull = (): void => pick(top, bottom)((rows) => filled(rows, selected, null));
  const [undo, redo] = [travel(undoEdits), travel(redoEdits)];

  function paste(text: string): void {
    const block = pastedBlock(text);
    if (selection && block.length === 1 && block[0]!.length === 1) {
      const line = selected.map(() => block[0]![0] ?? null);
      return pick(top, bottom)((rows) => rows.flatMap((each) => pasted([each], [line], selected, columns)));
    }
    pick(top, top + block.length - 1)((rows) => pasted(rows, block, shown.slice(left), columns));
  }

  // The event goes to wherever text was last selected, which is never the grid.
  const onPaste = useEffectEvent((event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain");
    if (document.activeElement !== grid.scroller.current || !text) return;
    event.preventDefault();
    paste(text);
  });
  useEffect(() => {
    document.addEventListener("paste", onPaste);
    return () => document.removeEventListener("paste", onPaste);
  }, []);

  function showHistory(): void {
    const cells = sheet.editAt(selection!.focus.row, undefined)?.before ?? row!.cells.map(valueOf);
    const parts = key.map((column) => ({ column: columns[column]!.name, value: cells[column] ?? "" }));
    showRowHistory(of, parts);
  }

  const rows = bottom > top ? "rows" : "row";
  const isWholeRows = shown.length > 1 && selected.length === shown.length;
  const onSelection: GridCommand[] = [
    { label: "Edit cell", keys: "Enter", otherKeys: ["F2"], isOutOfMenu: true, run: () => editor.begin() },
    {
      label: `Delete ${rows}`,
      keys: "Mod+Delete",
      otherKeys: ["Mod+Backspace", ...(isWholeRows ? ["Delete", "Backspace"] : [])],
      run: deleteRows,
    },
    { label: "Set to NULL", keys: isWholeRows ? undefined : "Delete", otherKeys: ["Backspace"], run: setNull },
    {
      label: `Duplicate ${rows}`,
      keys: "Mod+D",
      run: () => pick(top, bottom)((each) => duplicated(each, key), toNewRow),
    },
    { label: `Restore ${rows}`, isOutOfMenu: top === bottom && !row?.change, run: () => pick(top, bottom)(restored) },
  ];
  const isOutOfMenu = true;
  const editing: GridCommand[] = [
    ...(selection ? onSelection : []),
    { label: "Add row", keys: "Mod+Enter", isOfView: true, isOutOfMenu, run: addRow },
    { label: "Undo edit", keys: "Mod+Z", isOfView: true, isOutOfMenu, run: undo },
    { label: "Redo edit", keys: "Mod+Shift+Z", otherKeys: ["Mod+Y"], isOfView: true, isOutOfMenu, run: redo },
  ];
  const history: GridCommand = {
    label: key.length > 0 ? "History of this row" : "History of this row (needs a key)",
    isDisabled: key.length === 0 || !row || row.change === "insert",
    run: showHistory,
  };
  // The keys stay, to say why they do nothing.
  const offered = whyReadOnly(rules) ? editing.map((each) => ({ ...each, isOutOfMenu, isOfView: false })) : editing;
  return { groups: [offered, [history]], addRow, deleteRows, undo, redo };
}
