// The text box over a cell, with word on whether its value fits the column.
import { useEffect, useEffectEvent, useId, useLayoutEffect, useRef, type KeyboardEvent, type ReactNode } from "react";
import { clamp } from "../../kit/format";
import { HEADER_HEIGHT, ROW_HEIGHT } from "../../kit/grid/geometry";
import type { GridState } from "../../kit/grid/useGrid";
import { matchesKeys } from "../../kit/keys";
import type { CellEditing } from "./useCellEditor";
import type { Checks } from "./useChecks";

const CHECK_AFTER_MILLIS = 120;
const LINE_HEIGHT = 18;
const CHARACTER_WIDTH = 7.5;
const ROOM_FOR_VERDICT = 70;
const STAY = { row: 0, column: 0 };

interface Props {
  editing: CellEditing;
  grid: GridState;
  checks: Checks;
  onReview: () => void;
}

export function CellEditor({ editing: { typing, type, finish }, grid, checks, onReview }: Props): ReactNode {
  const { at, column, text, value } = typing!;
  const { name, isNumeric } = grid.columns[column]!;
  const box = useRef<HTMLTextAreaElement>(null);
  const verdictId = useId();
  const verdict = value === undefined ? undefined : checks.verdictOn(column, value);
  const isUnfit = verdict?.kind === "unfit";

  useLayoutEffect(() => {
    box.current!.focus({ preventScroll: true });
    box.current!.setSelectionRange(box.current!.value.length, box.current!.value.length);
  }, []);

  // If this check fails, so does that of the kept edit, which says so.
  const check = useEffectEvent(() => value !== undefined && checks.check([{ column, text: value }]).catch(() => null));
  useEffect(() => {
    const timer = setTimeout(() => void check(), CHECK_AFTER_MILLIS);
    return () => clearTimeout(timer);
  }, [value]);

  const { viewport, gutter, edges, widths } = grid;
  const lines = text.split("\n", 10);
  const needed = Math.max(...lines.map(({ length }) => length)) * CHARACTER_WIDTH + 28;
  const width = Math.max(widths[at.column]! + 1, Math.min(needed, 520));
  const lineCount = lines.reduce((count, line) => count + (Math.ceil((line.length * CHARACTER_WIDTH) / width) || 1), 0);
  const height = ROW_HEIGHT + 1 + (Math.min(lineCount, 10) - 1) * LINE_HEIGHT;
  const left = clamp(gutter + edges[at.column]! - viewport.left - 1, 0, viewport.width - width);
  const top = clamp(HEADER_HEIGHT + (at.row - viewport.top) * ROW_HEIGHT - 1, 0, viewport.height - height);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    const { key, shiftKey } = event;
    const steps: Record<string, typeof STAY | false> = {
      Enter: !shiftKey && { row: 1, column: 0 },
      Tab: !event.ctrlKey && { row: 0, column: shiftKey ? -1 : 1 },
      ArrowUp: lineCount === 1 && !shiftKey && { row: -1, column: 0 },
      ArrowDown: lineCount === 1 && !shiftKey && { row: 1, column: 0 },
    };
    const isSave = matchesKeys("Mod+S", event);
    const step = isSave ? STAY : steps[key];
    if (!step && key !== "Escape") return;
    event.preventDefault();
    if (!step) return finish(false, STAY);
    if (isUnfit) return;
    finish(true, step);
    if (isSave) onReview();
  }

  const isRespelled = verdict?.kind === "fits" && verdict.text !== text && verdict.text?.includes("\r") !== true;
  return (
    <div
      className="cell-editor"
      style={{ left, top, width, height }}
      data-above={top + height + ROOM_FOR_VERDICT > viewport.height || undefined}
      data-leftward={left > viewport.width / 2 || undefined}
    >
      <textarea
        ref={box}
        className={isNumeric ? "numeric" : undefined}
        aria-label={`Edit ${name}`}
        aria-invalid={isUnfit}
        aria-describedby={verdictId}
        spellCheck={false}
        value={text}
        onChange={(event) => type(event.target.value)}
        onKeyDown={onKeyDown}
        // A look at another program leaves the cell open.
        onBlur={(event) => document.activeElement !== event.target && finish(true)}
      />
      <p id={verdictId} role="status" className={isUnfit ? "cell-verdict unfit" : "cell-verdict"}>
        {isUnfit ? verdict.reason : isRespelled && `Stored as ${verdict.text?.slice(0, 200) ?? "NULL"}`}
      </p>
    </div>
  );
}
