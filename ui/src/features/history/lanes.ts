// Lays a history out in lanes. Main keeps the first; every other line takes the first free one.
import { MAIN } from "../../backend/versions";

export interface Node {
  key: string;
  branch: string;
  parents: string[];
}

export interface Line {
  lane: number;
  /** The branch whose colour it has. */
  branch: string;
}

export interface LaneRow {
  lane: number;
  /** Lines that run from the top of the row to its bottom. */
  passing: Line[];
  /** Lines from the top of the row to its node. */
  arriving: Line[];
  /** Lines from its node to the bottom of the row. */
  leaving: Line[];
}

/** `nodes` has every node before its parents, and no parent that is not in it. */
export function layOut(nodes: Node[]): LaneRow[] {
  const branchOf = new Map(nodes.map(({ key, branch }) => [key, branch]));
  let open: (Line & { awaits: string })[] = [];
  const freeLane = (besides?: number): number => {
    let lane = 1;
    while (lane === besides || open.some((line) => line.lane === lane)) lane++;
    return lane;
  };

  return nodes.map(({ key, branch, parents }) => {
    const arriving = open.filter(({ awaits }) => awaits === key);
    const passing = open.filter(({ awaits }) => awaits !== key);
    const continued =
      arriving.find((line) => line.branch === branch && line.lane > 0) ?? arriving.find(({ lane }) => lane > 0);
    const isMainLaneFree = !passing.some(({ lane }) => lane === 0);
    const lane = branch === MAIN && isMainLaneFree ? 0 : (continued?.lane ?? freeLane());
    open = [...passing];
    const leaving = parents.map((parent, index): Line => {
      const joined = index > 0 && open.find(({ awaits }) => awaits === parent);
      if (joined) return joined;
      const line = index === 0 ? { lane, branch } : { lane: freeLane(lane), branch: branchOf.get(parent) ?? branch };
      open.push({ ...line, awaits: parent });
      return line;
    });
    return { lane, passing, arriving, leaving };
  });
}

export function laneCount(rows: LaneRow[]): number {
  return rows.reduce((most, { lane, leaving }) => Math.max(most, lane + 1, ...leaving.map((line) => line.lane + 1)), 1);
}
