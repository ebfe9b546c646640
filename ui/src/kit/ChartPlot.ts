// Draws a chart's axes and marks with Observable Plot, and says where each point landed.
import * as Plot from "@observablehq/plot";
import type { ChartPoint, ChartProps } from "./Chart";

export interface Spot {
  x: number;
  y: number;
}

export interface Drawing {
  svg: Element;
  /** One for each point. A point with no value lies on the axis. */
  spots: Spot[];
}

type Subject = Pick<ChartProps, "kind" | "points" | "xLabel" | "yLabel">;

const MARGINS = { marginTop: 26, marginRight: 28, marginBottom: 40, marginLeft: 68 };
const TICK_WIDTH = 84;
const LONGEST_TICK = 13;
const MOST_DOTS = 200;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });
const IN_FULL = new Intl.NumberFormat("en", { maximumSignificantDigits: 8 });

export function seriesOf(points: ChartPoint[]): string[] {
  return [...new Set(points.map(({ series = "" }) => series))];
}

export function seriesColour(place: number): string {
  return `var(--lane-${place % 6})`;
}

export function xText(x: ChartPoint["x"]): string {
  return x instanceof Date
    ? x
        .toISOString()
        .replace(/T00:00:00\.000Z|(\.000)?Z/, "")
        .replace("T", " ")
    : String(x);
}

export function draw({ kind, points, xLabel, yLabel }: Subject, width: number, height: number): Drawing {
  const series = seriesOf(points);
  const seriesPlace = (point: ChartPoint): number => series.indexOf(point.series ?? "");
  const colour = (point: ChartPoint): string => seriesColour(seriesPlace(point));
  const isOrdinal = kind === "bar" || points.some(({ x }) => typeof x === "string");
  const names = isOrdinal ? [...new Set(points.map(({ x }) => xText(x)))] : [];
  const places = new Map(names.map((name, place) => [name, place]));

  // Categories lie on a linear scale too, so that the bars of several series can share one.
  const barWidth = 0.8 / series.length;
  const offset = (point: ChartPoint): number => (kind === "bar" ? (seriesPlace(point) + 0.5) * barWidth - 0.4 : 0);
  const x = (point: ChartPoint): ChartPoint["x"] => (isOrdinal ? places.get(xText(point.x))! + offset(point) : point.x);
  const y = (point: ChartPoint): number => point.y ?? NaN;

  const tickCount = Math.max(2, Math.floor((width - MARGINS.marginLeft - MARGINS.marginRight) / TICK_WIDTH));
  const stride = Math.ceil(names.length / tickCount);
  const categories: Plot.ScaleOptions = {
    domain: [-0.5, names.length - 0.5],
    ticks: [...places.values()].filter((place) => place % stride === 0),
    tickFormat: (place: number) => shorten(names[place] ?? ""),
  };
  const bars = (): Plot.Markish[] => [
    Plot.rect(points, {
      x1: (point: ChartPoint) => Number(x(point)) - barWidth / 2,
      x2: (point: ChartPoint) => Number(x(point)) + barWidth / 2,
      y1: 0,
      y2: y,
      fill: colour,
    }),
    Plot.ruleY([0], { strokeOpacity: 0.5 }),
  ];
  const lines = (): Plot.Markish[] => [
    Plot.line(points, { x, y, z: seriesPlace, stroke: colour, strokeWidth: 1.75 }),
    points.length <= MOST_DOTS ? Plot.dot(points, { x, y, fill: colour, r: 2.5 }) : null,
  ];

  const svg = Plot.plot({
    width,
    height,
    ...MARGINS,
    x: { label: xLabel ?? null, labelArrow: "none", ...(isOrdinal ? categories : { ticks: tickCount, inset: 8 }) },
    y: { label: yLabel ?? null, labelArrow: "none", grid: true, nice: true, tickSize: 0, tickFormat: formatTick },
    color: { type: "identity" },
    marks: kind === "bar" ? bars() : lines(),
  });
  // The content security policy bars Plot's own style sheet; Chart.css stands in for it.
  svg.querySelector("style")?.remove();

  const [across, up] = [svg.scale("x"), svg.scale("y")];
  const spots = points.map((point) => ({
    x: Number(across?.apply(x(point))),
    y: point.y === null ? height - MARGINS.marginBottom : Number(up?.apply(point.y)),
  }));
  return { svg, spots };
}

function formatTick(value: number): string {
  return (Math.abs(value) < 1e6 ? IN_FULL : COMPACT).format(value);
}

function shorten(name: string): string {
  return name.length > LONGEST_TICK ? `${name.slice(0, LONGEST_TICK - 1)}…` : name;
}
