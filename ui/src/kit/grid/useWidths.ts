// Column widths: fitted to the first rows that arrive, then still unless a number needs more room.
import { useState } from "react";
import { fitWidths } from "./geometry";
import type { Row, RowSource } from "./source";

interface Widths {
  widths: number[];
  /** Undefined goes back to the width that fits. */
  resize: (column: number, width: number | undefined) => void;
}

export function useWidths({ key, columns }: RowSource, inView: (Row | undefined)[]): Widths {
  const [kept, setKept] = useState({ sourceKey: "", widths: [] as number[] });
  const [resized, setResized] = useState(new Map<string, number | undefined>());
  const sourceKey = JSON.stringify(key);
  const rows = inView.filter((row) => row !== undefined);
  const isKnown = kept.sourceKey === sourceKey;

  // Clipped text still reads as text, but a clipped number reads as another number.
  const fitted = fitWidths(columns, rows).map((needed, index) =>
    isKnown ? Math.max(kept.widths[index]!, columns[index]!.isNumeric ? needed : 0) : needed,
  );
  const hasGrown = fitted.some((width, index) => width !== kept.widths[index]);
  if (rows.length > 0 && (!isKnown || hasGrown)) setKept({ sourceKey, widths: fitted });

  return {
    widths: columns.map(({ name }, index) => resized.get(name) ?? fitted[index]!),
    resize: (index, width) => setResized(new Map(resized).set(columns[index]!.name, width)),
  };
}
