// The commands that sort, filter, hide and inspect, and the form and panel that they open.
import { useState } from "react";
import type { Filter } from "../../backend/model";
import type { GridState } from "../../kit/grid/useGrid";
import { boundsOf } from "../../kit/grid/selection";
import { valueOf } from "../../kit/grid/source";
import { useRemembered } from "../../kit/grid/useRemembered";
import { filterOn, narrowed } from "./arranging";
import type { GridCommand } from "./commands";
import { askWhereToGo } from "./goTo";
import type { Side } from "./SidePanel";
import type { Arrangement, View } from "./useView";
import { familyOf } from "./values";

export interface Exploring {
  /** The selected cell's column, or else the last that had one. */
  column: number;
  /** Selects a cell of this column, if there are rows. */
  turnTo: (column: number, row: number) => void;
  side: Side | null;
  showSide: (side: Side | null) => void;
  /** The filter that the form started from. It replaces itself if it is in force. */
  form: Filter | null;
  openForm: (filter?: Filter) => void;
  closeForm: () => void;
  /** Starts again from the first row. Resolves to whether it worked. */
  arrange: (change: Partial<Arrangement>) => Promise<boolean>;
  narrow: (filters: Filter[]) => void;
  cellCommands: GridCommand[];
  columnCommands: GridCommand[];
}

export function useExploring(view: View, grid: GridState, memory?: string, onArrange?: () => void): Exploring {
  const { columns, shown, selection } = grid;
  const [side, showSide] = useRemembered<Side | null>(memory, "side", null);
  const [form, setForm] = useState<Filter | null>(null);
  const [lastPlace, setLastPlace] = useState(0);
  if (selection && selection.focus.column !== lastPlace) setLastPlace(selection.focus.column);
  const place = Math.min(lastPlace, shown.length - 1);
  const column = shown[place]!;
  const name = columns[column]!.name.slice(0, 40);
  const cell = selection ? grid.rowAt(selection.focus.row)?.cells[column] : undefined;

  function arrange(change: Partial<Arrangement>): Promise<boolean> {
    onArrange?.();
    if (selection) grid.select({ row: 0, column: place });
    else grid.viewport.setTop(0);
    return view.arrange(change);
  }

  function turnTo(index: number, row: number): void {
    setLastPlace(shown.indexOf(index));
    grid.select({ row, column: shown.indexOf(index) });
  }

  function narrow(filters: Filter[]): void {
    grid.takeFocus();
    void arrange({ filters: narrowed(view.wanted.filters, filters) });
  }

  function openForm(filter?: Filter): void {
    const test = familyOf(columns[column]!) === "scalar" ? "equals" : "contains";
    setForm(filter ?? { column, test, value: "" });
  }

  function closeForm(): void {
    setForm(null);
    grid.takeFocus();
  }

  const toggle = (wanted: Side) => () => showSide(side === wanted ? null : wanted);
  const sortBy = (descending: boolean) => () => void arrange({ sort: [{ column, descending }] });
  const byValue = (keeps: boolean) => () => narrow([filterOn(column, valueOf(cell ?? null), keeps)]);
  const { left, right } = selection ? boundsOf(selection) : { left: place, right: place };
  const others = shown.filter((_, each) => each < left || each > right);

  return {
    ...{ column, turnTo, side, showSide, form, openForm, closeForm, arrange, narrow },
    cellCommands: [
      { label: "Copy", keys: "Mod+C", run: () => void grid.copy(false) },
      { label: "Copy with names", keys: "Mod+Shift+C", run: () => void grid.copy(true) },
      { label: side === "value" ? "Close the inspector" : "Inspect value", keys: "Space", run: toggle("value") },
      { label: "Filter to this value", isDisabled: cell === undefined, run: byValue(true) },
      { label: "Filter out this value", isDisabled: cell === undefined, run: byValue(false) },
    ],
    columnCommands: [
      { label: "Sort ascending", keys: "Alt+Up", run: sortBy(false) },
      { label: "Sort descending", keys: "Alt+Down", run: sortBy(true) },
      { label: `Filter ${name}…`, keys: "Mod+F", isOfView: true, run: () => openForm() },
      {
        label: side === "profile" ? "Close the profile" : `Profile ${name}`,
        keys: "Alt+Enter",
        isOfView: true,
        run: toggle("profile"),
      },
      {
        label: right > left ? "Hide these columns" : `Hide ${name}`,
        isDisabled: others.length === 0,
        run: () => view.show(others),
      },
      { label: "Go to a row or column…", keys: "Mod+G", isOfView: true, run: () => void askWhereToGo(grid) },
    ],
  };
}
