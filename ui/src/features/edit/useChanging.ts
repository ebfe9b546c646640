// Applies the user's changes to a draft in the order in which they were made, though some must read rows first.
import { useRef } from "react";
import { formatCount } from "../../kit/format";
import { span } from "../../kit/grid/selection";
import type { Value } from "../../kit/grid/source";
import type { GridState } from "../../kit/grid/useGrid";
import { refused } from "./changes";
import { draftOf, recordEdits } from "./drafts";
import { whyReadOnly, type EditedTable } from "./EditedTable";
import { refusalOf, withChanged, type Edit } from "./edits";
import type { Laid } from "./useSheet";

/** Edits hold whole rows, and all are written to disk at each change. */
const MOST_EDITED_CELLS = 1_000_000;

/** Changes the rows that were picked, and may add others. All of it happens or none. */
export type Picked = (change: (rows: Edit[]) => Edit[], then?: (changed: Edit[]) => void) => void;

export interface Changing {
  /** Takes these rows as they are shown now, whatever takes their place before they are changed. */
  pick: (top: number, bottom: number) => Picked;
  /** Runs once the changes before it are made, and only while the draft may be changed. */
  inTurn: (work: () => unknown) => void;
}

export function useChanging(
  table: EditedTable,
  grid: GridState,
  { sheetOf }: Laid,
  report: (thrown: unknown) => void,
): Changing {
  const { of, rules, names } = table;
  const queue = useRef<Promise<unknown>>(null);
  const mostRows = Math.floor(MOST_EDITED_CELLS / names.length);
  const tooMany = (): Error =>
    refused(
      `At most ${formatCount(mostRows)} rows of this table can be edited in one commit.`,
      "Commit these edits first, or make the change with a query or an import.",
    );

  function inTurn(work: () => unknown): void {
    queue.current = Promise.resolve(queue.current)
      .then(() => {
        const readOnly = whyReadOnly(rules);
        if (readOnly) throw refused(readOnly);
        if (draftOf(of).phase === "staging") throw refused("These edits are on their way to the review.");
        report(null);
        return work();
      })
      .catch(report);
  }

  function pick(top: number, bottom: number): Picked {
    const reading = bottom - top >= mostRows ? undefined : grid.readStored(top, bottom);
    // The change reports it, if one follows.
    reading?.catch(() => undefined);
    return (change, then) =>
      inTurn(async () => {
        if (!reading) throw tooMany();
        const stored = await reading;
        const { edits } = draftOf(of);
        const sheet = sheetOf(edits);
        const rows = span(top, bottom).flatMap((row) => sheet.open(row, stored[row - top]?.cells as Value[]) ?? []);
        const changed = change(rows);
        for (const edit of changed) {
          const refusal = refusalOf(edit, rules);
          if (refusal) throw refused(refusal);
        }
        const next = withChanged(edits, changed);
        if (next.length > mostRows) throw tooMany();
        recordEdits(of, names, next);
        then?.(changed);
      });
  }

  return { pick, inTurn };
}
