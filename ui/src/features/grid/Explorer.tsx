// A grid with its toolbar, menus and side panel. A grid that edits adds to each of them.
import { SearchX } from "lucide-react";
import { useEffect, useEffectEvent, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import { Button } from "../../kit/Button";
import { useCommands } from "../../kit/commands";
import { formatCount, plural } from "../../kit/format";
import type { Heading } from "../../kit/grid/ColumnHeader";
import { GridView, type GridLook } from "../../kit/grid/GridView";
import { boundsOf } from "../../kit/grid/selection";
import type { GridState } from "../../kit/grid/useGrid";
import { isMenuKey, showContextMenu } from "../../kit/Menu";
import { Empty, Loading } from "../../kit/states";
import { ExportButton } from "../export/ExportButton";
import { cycled } from "./arranging";
import { menuOf, runByKey, type GridCommand } from "./commands";
import "./explorer.css";
import { GridToolbar } from "./GridToolbar";
import { SidePanel } from "./SidePanel";
import { useExploring } from "./useExploring";
import type { View } from "./useView";

export interface Additions {
  isEditable: boolean;
  isBusy: boolean;
  commands: GridCommand[][];
  tools: ReactNode;
  /** Present while the rows shown are not the view's. */
  notice: ReactNode;
  overCells: ReactNode;
  below: ReactNode;
  onArrange: () => void;
  /** For a key that is no command's. */
  onKeyDown: (event: KeyboardEvent) => void;
  onDoubleClick: (() => void) | undefined;
}

export interface ExplorerLook extends GridLook {
  /** The name of an exported file, without a suffix. */
  name: string;
}

interface Props extends ExplorerLook {
  view: View;
  grid: GridState;
  memory?: string;
  additions?: Additions;
}

export function Explorer({ view, grid, memory, additions, name, ...look }: Props): ReactNode {
  const exploring = useExploring(view, grid, memory, additions?.onArrange);
  const [menu, setMenu] = useState<{ at: MouseEvent | Element; isForCell: boolean }>();
  const { all, rows, arrangement } = view;
  const { side, columnCommands } = exploring;
  const { selection, viewport } = grid;
  const groups = [exploring.cellCommands, ...(additions?.commands ?? []), columnCommands];

  useCommands(groups.flat().filter(({ isOfView }) => isOfView));

  // A menu opens a render later, so that its commands are those of the cell that the click selected.
  const openMenu = useEffectEvent(({ at, isForCell }: NonNullable<typeof menu>) => {
    grid.takeFocus();
    // What the toolbar or the palette offers too is left out, or the menu would scroll.
    const forCell = groups.map((group) => group.filter(({ isOfView }) => !isOfView));
    showContextMenu(at, isForCell ? "Cell actions" : "Column actions", menuOf(isForCell ? forCell : [columnCommands]));
  });
  useEffect(() => menu && openMenu(menu), [menu]);

  function onCellMenu(event: MouseEvent): void {
    event.preventDefault();
    const { row, column } = grid.addressAt(event);
    const bounds = selection && boundsOf(selection);
    const isInside =
      bounds && row >= bounds.top && row <= bounds.bottom && column >= bounds.left && column <= bounds.right;
    if (!isInside) grid.select({ row, column });
    setMenu({ at: event, isForCell: true });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isMenuKey(event)) {
      event.preventDefault();
      const cell =
        event.currentTarget.querySelector("[data-focus]") ?? event.currentTarget.querySelector("[role=row]")!;
      return setMenu({ at: cell, isForCell: true });
    }
    runByKey(groups.flat(), event);
    if (!event.defaultPrevented) additions?.onKeyDown(event);
  }

  function headingOf(column: number): Heading {
    const { sort, filters } = additions?.notice ? { sort: [], filters: [] } : arrangement;
    const rank = sort.findIndex((key) => key.column === column);
    return {
      order: sort[rank] && { descending: sort[rank].descending, rank: sort.length > 1 ? rank + 1 : undefined },
      isFiltered: filters.some((filter) => filter.column === column),
      onClick: ({ shiftKey }) => {
        // With the profile open, a heading is the natural way to ask about its column.
        if (side !== "profile") void exploring.arrange({ sort: cycled(view.wanted.sort, column, shiftKey) });
        exploring.turnTo(column, side === "profile" ? viewport.top : 0);
      },
      onMenu: (event) => {
        exploring.turnTo(column, viewport.top);
        setMenu({ at: event, isForCell: false });
      },
    };
  }

  const isFiltered = arrangement.filters.length > 0;
  const whole = look.summary ?? `${plural(all.rowCount, "row")} · ${plural(all.columns.length, "column")}`;
  const clear = <Button onPress={() => void exploring.arrange({ filters: [] })}>Remove the filters</Button>;
  const noMatch = <Empty icon={SearchX} title="No rows pass the filters" actions={clear} />;

  return (
    <div className="explorer">
      <GridToolbar view={view} exploring={exploring} notice={additions?.notice}>
        {additions?.tools}
      </GridToolbar>
      <div className="explorer-body">
        <GridView
          {...look}
          grid={grid}
          summary={isFiltered && rows ? `${formatCount(rows.rowCount)} of ${whole}` : whole}
          empty={!rows ? <Loading label="Reading rows…" /> : isFiltered ? noMatch : look.empty}
          action={
            <>
              {look.action}
              {rows && <ExportButton rows={rows} name={name} />}
            </>
          }
          isEditable={additions?.isEditable}
          isBusy={view.isWorking || additions?.isBusy}
          headingOf={headingOf}
          onKeyDown={onKeyDown}
          onCellMenu={onCellMenu}
          onDoubleClick={additions?.onDoubleClick ?? (() => exploring.showSide("value"))}
        >
          {additions?.overCells}
        </GridView>
        {side && (
          <SidePanel
            side={side}
            grid={grid}
            rows={rows}
            index={exploring.column}
            onFilter={exploring.narrow}
            onClose={() => {
              exploring.showSide(null);
              grid.takeFocus();
            }}
          />
        )}
      </div>
      {additions?.below}
    </div>
  );
}
