// Column widths: fitted to the first rows that arrive, then still unless a number needs more room.
import { useMemo, useState } from "react";
import type { Column } from "../../backend/model";
import { fitWidths } from "./geometry";
import { shapeOf, type Row } from "./source";
import { useRemembered } from "./useRemembered";

interface Widths {
  widths: number[];
  /** Undefined goes back to the width that fits. */
  resize: (column: number, width: number | undefined) => void;
}

export function useWidths(columns: Column[], inView: (Row | undefined)[], memory: string | undefined): Widths {
  const [kept, setKept] = useState({ shape: "", widths: [] as number[] });
  const [resized, setResized] = useRemembered(memory, "widths", new Map<string, number | undefined>());
  const shape = useMemo(() => shapeOf(columns), [columns]);
  const rows = inView.filter((row) => row !== undefined);
  const isKnown = kept.shape === shape;

  // Clipped text still reads as text, but a clipped number reads as another number.
  const fitted = fitWidths(columns, rows).map((needed, index) =>
    isKnown ? Math.max(kept.widths[index]!, columns[index]!.isNumeric ? needed : 0) : needed,
  );
  const hasGrown = fitted.some((width, index) => width !== kept.widths[index]);
  if (rows.length > 0 && (!isKnown || hasGrown)) setKept({ shape, widths: fitted });

  return {
    widths: columns.map(({ name }, index) => resized.get(name) ?? fitted[index]!),
    resize: (index, width) => setResized(new Map(resized).set(columns[index]!.name, width)),
  };
}
