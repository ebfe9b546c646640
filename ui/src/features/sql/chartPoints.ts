// Turns rows of text into the points of a chart.
import type { Column, Page } from "../../backend/model";
import type { ChartPoint } from "../../kit/Chart";

/** Columns by their place, since a result can have two of one name. */
export interface ChartChoice {
  kind: "line" | "bar";
  /** Null for the row's number. */
  x: number | null;
  y: number;
  series: number | null;
}

function isTime({ sqlType }: Column): boolean {
  return /^(DATE|TIMESTAMP)/.test(sqlType);
}

/** The last number against the first other column. Null if there is no number. */
export function firstChoice(columns: Column[]): ChartChoice | null {
  const y = columns.findLastIndex(({ isNumeric }) => isNumeric);
  if (y < 0) return null;
  const x = [columns.findIndex(isTime), columns.findIndex(({ isNumeric }) => !isNumeric), y > 0 ? 0 : -1].find(
    (at) => at >= 0,
  );
  const isOrdered = x === undefined || isTime(columns[x]!) || columns[x]!.isNumeric;
  const other = columns.findIndex(({ isNumeric }, place) => !isNumeric && place !== x);
  return {
    kind: isOrdered ? "line" : "bar",
    x: x ?? null,
    y,
    series: columns.length === 3 && other >= 0 ? other : null,
  };
}

export interface Plotted {
  points: ChartPoint[];
  /** Rows with no place on a number or time axis. */
  leftOut: number;
  /** Whether two points of one series share an x, so that one hides the other. */
  hasRepeats: boolean;
}

export function plot(columns: Column[], { rows }: Page, { kind, x, y, series }: ChartChoice): Plotted {
  const column = x === null ? undefined : columns[x];
  const isScale = kind === "line" && (!column || column.isNumeric || isTime(column));

  function placeOf(row: Page["rows"][number], index: number): ChartPoint["x"] {
    const text = x === null ? String(index + 1) : (row[x] ?? null);
    if (!isScale) return text ?? "NULL";
    if (text === null) return NaN;
    return column && isTime(column) ? timeOf(text) : Number(text);
  }

  const all = rows.map((row, index): ChartPoint => {
    const value = row[y] ?? null;
    return {
      x: placeOf(row, index),
      y: value !== null && Number.isFinite(Number(value)) ? Number(value) : null,
      text: value ?? "NULL",
      series: series === null ? undefined : (row[series] ?? "NULL"),
    };
  });
  const points = isScale
    ? all.filter((point) => Number.isFinite(Number(point.x))).sort((a, b) => Number(a.x) - Number(b.x))
    : all;
  const distinct = new Set(points.map((point) => JSON.stringify([point.x, point.series])));
  return { points, leftOut: all.length - points.length, hasRepeats: distinct.size < points.length };
}

/** In UTC, so that the axis reads as the cells do. */
function timeOf(text: string): Date {
  const [, day, time = "00:00:00"] = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d(?:\.\d{1,3})?))?/.exec(text) ?? [];
  return new Date(day ? `${day}T${time}Z` : NaN);
}
