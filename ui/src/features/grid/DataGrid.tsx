// Any row set, to read: sorted, filtered, profiled, inspected, copied and exported.
import type { ReactNode } from "react";
import type { RowSet } from "../../backend/model";
import { rowSetSource } from "../../kit/grid/source";
import { useGrid } from "../../kit/grid/useGrid";
import { Explorer, type ExplorerLook } from "./Explorer";
import { useView } from "./useView";

/** The caller releases `rows`, and gives a new `key` with rows that have other columns. */
export function DataGrid({ rows, ...look }: ExplorerLook & { rows: RowSet }): ReactNode {
  const view = useView(rows);
  const grid = useGrid(rowSetSource(view.rows ?? rows), { shown: view.shown });
  return <Explorer {...look} view={view} grid={grid} />;
}
