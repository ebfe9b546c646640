// A line or bar chart. Its library is large, so it loads when the first chart is shown.
import { lazy, Suspense, type ReactNode } from "react";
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

const ChartFigure = lazy(() => import("./ChartFigure"));

export function Chart(props: ChartProps): ReactNode {
  return (
    <Suspense fallback={<Loading label="Drawing the chart…" />}>
      <ChartFigure {...props} />
    </Suspense>
  );
}
