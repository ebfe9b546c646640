// A line or bar chart. Its library is large, so it loads when the first chart is shown.
import { deferred } from "./deferred";
import { Loading } from "./states";

export interface ChartPoint {
  /** Text keeps the order in which it is given. */
  x: string | number | Date;
  /** Null leaves a gap. */
  y: number | null;
  series?: string;
  /** What is read out for the point. `y` is only a float, so an exact value belongs here. */
  text?: string;
}

export interface ChartProps {
  label: string;
  kind: "line" | "bar";
  points: ChartPoint[];
  xLabel?: string;
  yLabel?: string;
  /** A place in `points`. */
  selected?: number | null;
  onSelect?: (index: number) => void;
}

export const Chart = deferred(
  async () => (await import("./ChartFigure")).ChartFigure,
  <Loading label="Drawing the chart…" />,
);
