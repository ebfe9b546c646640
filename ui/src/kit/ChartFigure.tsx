// A drawn chart with its legend, a read-out of the point under the pointer, and the choice of a point.
import { useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import type { ChartPoint, ChartProps } from "./Chart";
import "./Chart.css";
import { draw, seriesColour, seriesOf, xText, type Spot } from "./ChartPlot";
import { clamp } from "./format";
import { useSize } from "./grid/useSize";

export function ChartFigure(props: ChartProps): ReactNode {
  const { label, kind, points, xLabel, yLabel, selected = null, onSelect } = props;
  const id = useId();
  const area = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(area);
  const [active, setActive] = useState<number | null>(null);
  const drawing = useMemo(
    () => (width > 0 && points.length > 0 ? draw({ kind, points, xLabel, yLabel }, width, height) : null),
    [kind, points, xLabel, yLabel, width, height],
  );
  useLayoutEffect(() => canvas.current!.replaceChildren(...(drawing ? [drawing.svg] : [])), [drawing]);

  const spots = drawing?.spots ?? [];
  const series = seriesOf(points);
  const shown = active ?? selected;
  const shownSpot = shown === null ? undefined : spots[shown];

  function nearest({ clientX, clientY }: MouseEvent): number | null {
    const box = area.current!.getBoundingClientRect();
    // Height only tells apart the series at one x.
    const distances = spots.map(
      ({ x, y }) => Math.abs(box.left + x - clientX) + Math.abs(box.top + y - clientY) / 1000,
    );
    return spots.length === 0 ? null : distances.reduce((best, each, at) => (each < distances[best]! ? at : best), 0);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step !== undefined) setActive(clamp((shown ?? -1) + step, 0, points.length - 1));
    else if ((event.key === "Enter" || event.key === " ") && shown !== null) onSelect?.(shown);
    else return;
    event.preventDefault();
  }

  function onClick(event: MouseEvent): void {
    const index = nearest(event);
    if (index !== null) onSelect?.(index);
  }

  return (
    <div className="chart">
      {series.length > 1 && (
        <ul className="chart-legend" aria-label="Series">
          {series.map((name, place) => (
            <li key={name}>
              <span style={{ background: seriesColour(place) }} />
              {name}
            </li>
          ))}
        </ul>
      )}
      <div
        ref={area}
        className="chart-area"
        role={onSelect ? "listbox" : "img"}
        aria-label={label}
        aria-orientation={onSelect && "horizontal"}
        aria-activedescendant={onSelect && shownSpot && `${id}-${shown}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={onClick}
        onPointerMove={(event) => setActive(nearest(event))}
        onPointerLeave={() => setActive(null)}
        onBlur={() => setActive(null)}
      >
        <div ref={canvas} className="chart-canvas" aria-hidden />
        {onSelect &&
          spots.map(({ x, y }, index) => (
            <div
              key={index}
              id={`${id}-${index}`}
              role="option"
              className="chart-point"
              aria-label={describe(points[index]!)}
              aria-selected={index === selected}
              style={{ left: x, top: y }}
            />
          ))}
        {shownSpot && <ReadOut spot={shownSpot} width={width} text={describe(points[shown!]!)} />}
      </div>
      <span className="unseen" aria-live="polite">
        {!onSelect && shownSpot && describe(points[shown!]!)}
      </span>
    </div>
  );
}

function ReadOut({ spot: { x, y }, width, text }: { spot: Spot; width: number; text: string }): ReactNode {
  const side = x < width / 2 ? { left: x + 12 } : { right: width - x + 12 };
  return (
    <div aria-hidden>
      <div className="chart-rule" style={{ left: x }} />
      <div className="chart-point active" style={{ left: x, top: y }} />
      <div className="chart-read-out" style={{ ...side, top: Math.max(0, y - 34) }}>
        {text}
      </div>
    </div>
  );
}

function describe({ x, y, series, text }: ChartPoint): string {
  return text ?? `${xText(x)}${series ? `, ${series}` : ""}: ${y ?? "NULL"}`;
}
