// The tree of catalogs, databases and tables.
import { SearchX } from "lucide-react";
import { useState, type HTMLAttributes, type ReactNode } from "react";
import { unlockFor } from "../../backend/call";
import type { CatalogInfo } from "../../backend/model";
import { showContextMenu, type Action } from "../../kit/Menu";
import { Empty } from "../../kit/states";
import { VirtualList } from "../../kit/VirtualList";
import { explainFailure } from "../connections/actions";
import { colourClass } from "../connections/colours";
import { dropZone } from "../import/dropZones";
import { goTo, openTable, tableAt, useWorkspace } from "../workspace/tabs";
import { placeKey, setExpanded } from "./catalogs";
import { actionsAt } from "./menus";
import { TreeRowContent } from "./TreeRowContent";
import { useTreeRows, type TreeRow } from "./useTreeRows";

function menuOf({ kind, label, place, catalog }: TreeRow): { label: string; actions: Action[] } | null {
  const isPlace = kind === "catalog" || kind === "database" || kind === "table";
  return isPlace ? { label: `Actions for ${label}`, actions: actionsAt(place, catalog) } : null;
}

export function CatalogTree({ catalogs, search }: { catalogs: CatalogInfo[]; search: string }): ReactNode {
  const rows = useTreeRows(catalogs, search);
  const place = useWorkspace((workspace) => workspace.place);
  // Rows that only say something are not places, but the arrow keys have to pass over them.
  const [cursor, setCursor] = useState<TreeRow>();
  const activeKey = place ? (cursor?.place === place ? cursor.key : placeKey(place)) : undefined;

  function activate(row: TreeRow): void {
    setCursor(row);
    goTo(row.place);
  }

  function open(row: TreeRow): void {
    activate(row);
    const table = tableAt(row.place);
    if (table) openTable(table);
    else if (row.kind === "locked") void unlockFor(row.failure!);
    else if (row.failure) explainFailure(row.catalog, row.failure);
    else if (row.isExpanded !== undefined) setExpanded(row.place, !row.isExpanded);
  }

  function onKey(key: string, row: TreeRow): boolean {
    const index = rows.indexOf(row);
    const action = menuOf(row)?.actions.find(({ keys, isDisabled }) => keys === key && !isDisabled);
    if (key === "Enter" || key === " ") open(row);
    else if (action) action.run();
    else if (key === "ArrowRight" && row.isExpanded) activate(rows[index + 1] ?? row);
    else if (key === "ArrowRight" && row.isExpanded === false) open(row);
    else if (key === "ArrowLeft" && row.isExpanded) open(row);
    else if (key === "ArrowLeft") activate(rows.slice(0, index).findLast(({ level }) => level < row.level) ?? row);
    else return false;
    return true;
  }

  function draw(row: TreeRow): HTMLAttributes<HTMLDivElement> {
    const { kind, label, catalog } = row;
    const menu = menuOf(row);
    const showMenu = (at: Element): void => {
      activate(row);
      showContextMenu(at, menu!.label, menu!.actions);
    };
    return {
      ...dropZone(row.place),
      className: `tree-row ${kind} ${colourClass(catalog)}`,
      "aria-label": kind === "foreign" ? `${label}, not Paimon` : label,
      "aria-description": kind === "catalog" && catalog.readOnly ? "Read-only" : undefined,
      "aria-level": row.level,
      "aria-expanded": row.isExpanded,
      title: kind === "catalog" ? catalog.location : label,
      onClick: () => open(row),
      children: <TreeRowContent row={row} onMenu={menu ? showMenu : undefined} />,
    };
  }

  if (rows.length === 0) return <Empty icon={SearchX} title="No table matches" />;
  return (
    <VirtualList
      role="tree"
      label="Catalogs"
      items={rows}
      rowHeight={26}
      activeKey={activeKey}
      onActivate={activate}
      onKey={onKey}
      menu={menuOf}
      row={draw}
    />
  );
}
