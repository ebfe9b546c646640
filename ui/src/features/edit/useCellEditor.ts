// The cell that is being typed in.
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { within, type Address } from "../../kit/grid/selection";
import { valueOf, type Value } from "../../kit/grid/source";
import type { GridState } from "../../kit/grid/useGrid";
import { familyOf } from "../grid/values";
import { filled, IS_DELETED, refused } from "./changes";
import { whyReadOnly, type EditedTable } from "./EditedTable";
import type { Changing, Picked } from "./useChanging";

interface Typing {
  at: Address;
  column: number;
  text: string;
  /** Undefined until something is typed, so that a look at a cell changes nothing. */
  value: Value | undefined;
  /** A text box turns every line end into \n. */
  lineEnd: string;
  row: Picked;
}

export interface CellEditing {
  typing: Typing | null;
  /** With `first`, that replaces what the cell held. */
  begin: (first?: string) => void;
  type: (text: string) => void;
  /** `step` moves the selection on, and gives the grid the focus. */
  finish: (keeps: boolean, step?: Address) => void;
}

export function useCellEditor(
  { columns, rules }: EditedTable,
  grid: GridState,
  { pick }: Changing,
  report: (thrown: unknown) => void,
): CellEditing {
  const [typing, setTyping] = useState<Typing | null>(null);
  // Moving the focus blurs the text box, which would finish a second time.
  const isOpen = useRef(false);

  function typed(present: Typing, text: string): Typing {
    const canBeEmpty = ["text", "bytes"].includes(familyOf(columns[present.column]!));
    return { ...present, text, value: text === "" && !canBeEmpty ? null : text.replaceAll("\n", present.lineEnd) };
  }

  function begin(first?: string): void {
    const at = grid.selection?.focus;
    if (!at) return;
    const column = grid.shown[at.column]!;
    const row = grid.rowAt(at.row);
    if (!row && first === undefined) return;
    const ofStoredRow = row?.change === "delete" ? IS_DELETED : (rules.update ?? rules.columns[column]);
    const refusal = whyReadOnly(rules) ?? (row?.change === "insert" ? null : ofStoredRow);
    report(refusal && refused(refusal));
    if (refusal) return;
    const held = valueOf(row?.cells[column] ?? null) ?? "";
    const lineEnd = held.includes("\r\n") && !/(^|[^\r])\n/.test(held) ? "\r\n" : "\n";
    const opened = { at, column, lineEnd, row: pick(at.row, at.row), text: held, value: undefined };
    grid.select(at);
    isOpen.current = true;
    setTyping(first ? typed(opened, first) : { ...opened, text: first ?? held });
  }

  function finish(keeps: boolean, step?: Address): void {
    if (!typing || !isOpen.current) return;
    isOpen.current = false;
    const { at, column, value } = typing;
    if (keeps && value !== undefined) typing.row((rows) => filled(rows, [column], value));
    setTyping(null);
    if (!step) return;
    const last = { row: grid.rowCount - 1, column: grid.shown.length - 1 };
    grid.select(within({ row: at.row + step.row, column: at.column + step.column }, last));
    grid.takeFocus();
  }

  // A shortcut can close the tab or turn the page with no blur.
  const keepTyped = useEffectEvent(() => finish(true));
  useEffect(() => () => keepTyped(), []);

  return { typing, begin, finish, type: (text) => setTyping(typing && typed(typing, text)) };
}
