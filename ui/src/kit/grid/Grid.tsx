// A grid over any number of rows and columns, which draws and reads only those in view.
import type { ReactNode } from "react";
import { GridView, type GridLook } from "./GridView";
import type { RowSource } from "./source";
import { useGrid } from "./useGrid";

export function Grid({ source, ...look }: GridLook & { source: RowSource }): ReactNode {
  return <GridView {...look} grid={useGrid(source)} />;
}
