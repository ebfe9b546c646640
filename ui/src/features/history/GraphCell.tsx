// Draws one row's slice of the lineage graph.
import type { ReactNode } from "react";
import type { Entry } from "./entries";
import type { LaneRow, Line } from "./lanes";

export const ENTRY_HEIGHT = 46;
const MIDDLE = ENTRY_HEIGHT / 2;
const LANE_WIDTH = 16;
/** Past this the lanes move closer, so that many branches do not crowd out the messages. */
const MOST_WIDTH = 160;
const SIDE_COLOURS = 5;

/** `branches` has main first. A branch's place there picks its colour. */
export function laneColour(branch: string, branches: string[]): string {
  const index = branches.indexOf(branch);
  return `var(--lane-${index <= 0 ? 0 : ((index - 1) % SIDE_COLOURS) + 1})`;
}

interface Props {
  entry: Entry;
  row: LaneRow;
  lanes: number;
  branches: string[];
}

export function GraphCell({ entry, row, lanes, branches }: Props): ReactNode {
  const spacing = Math.min(LANE_WIDTH, MOST_WIDTH / lanes);
  const x = (lane: number): number => 18 + lane * spacing;
  const colour = (branch: string): string => laneColour(branch, branches);
  const node = x(row.lane);
  const isGap = entry.kind === "gap";
  const toNode = (edge: number) => (line: Line) => (
    <path
      key={line.lane}
      d={`M${x(line.lane)} ${edge}Q${x(line.lane)} ${MIDDLE} ${node} ${MIDDLE}`}
      stroke={colour(line.branch)}
      strokeDasharray={isGap ? "2 4" : undefined}
    />
  );
  return (
    <svg className="graph" width={x(lanes - 1) + 14} height={ENTRY_HEIGHT} aria-hidden>
      {row.passing.map((line) => (
        <path key={line.lane} d={`M${x(line.lane)} 0V${ENTRY_HEIGHT}`} stroke={colour(line.branch)} />
      ))}
      <g>{row.arriving.map(toNode(0))}</g>
      <g>{row.leaving.map(toNode(ENTRY_HEIGHT))}</g>
      {!isGap && (
        <circle
          cx={node}
          cy={MIDDLE}
          r={entry.commit.kind === "compact" ? 3.5 : 4}
          stroke={colour(entry.branch)}
          fill={entry.commit.kind === "compact" ? "var(--surface)" : colour(entry.branch)}
        />
      )}
    </svg>
  );
}
