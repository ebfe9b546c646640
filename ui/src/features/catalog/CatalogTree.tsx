// The tree of catalogs, databases and tables.
import { ChevronRight, CircleAlert, Database, SearchX, Table2, Warehouse, X } from "lucide-react";
import { useState, type HTMLAttributes, type ReactNode } from "react";
import type { CatalogInfo } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { Empty, Spinner } from "../../kit/states";
import { VirtualList } from "../../kit/VirtualList";
import { dropZone } from "../import/dropZones";
import { goTo, openTable, tableAt, useWorkspace } from "../workspace/tabs";
import { closeCatalog, placeKey, setExpanded } from "./catalogs";
import { useTreeRows, type TreeRow } from "./useTreeRows";

const ICONS = {
  catalog: Warehouse,
  database: Database,
  table: Table2,
  loading: Spinner,
  failure: CircleAlert,
  empty: null,
};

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
    else if (row.kind === "failure") void refresh();
    else if (row.isExpanded !== undefined) setExpanded(row.place, !row.isExpanded);
  }

  function onKey(key: string, row: TreeRow): boolean {
    const index = rows.indexOf(row);
    if (key === "Enter" || key === " ") open(row);
    else if (key === "Delete" && row.catalog) closeCatalog(row.catalog.name);
    else if (key === "ArrowRight" && row.isExpanded) activate(rows[index + 1] ?? row);
    else if (key === "ArrowRight" && row.isExpanded === false) open(row);
    else if (key === "ArrowLeft" && row.isExpanded) open(row);
    else if (key === "ArrowLeft") activate(rows.slice(0, index).findLast(({ level }) => level < row.level) ?? row);
    else return false;
    return true;
  }

  function draw(row: TreeRow): HTMLAttributes<HTMLDivElement> {
    const Icon = ICONS[row.kind];
    const { catalog } = row;
    return {
      ...dropZone(row.place),
      className: `tree-row ${row.kind}`,
      "aria-label": row.label,
      "aria-level": row.level,
      "aria-expanded": row.isExpanded,
      "aria-keyshortcuts": catalog && "Delete",
      title: catalog?.location ?? row.label,
      onClick: () => open(row),
      children: (
        <>
          {row.isExpanded !== undefined && <ChevronRight className="twisty" />}
          {Icon && <Icon />}
          <span className="truncate">{row.label}</span>
          {catalog && (
            <span
              className="closer"
              title="Close this catalog. Its files stay where they are."
              onClick={(event) => {
                event.stopPropagation();
                closeCatalog(catalog.name);
              }}
            >
              <X />
            </span>
          )}
        </>
      ),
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
      row={draw}
    />
  );
}
