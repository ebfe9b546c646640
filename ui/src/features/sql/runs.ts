// The scripts that were run, newest first, kept on this computer.
import { create } from "zustand";
import { keep } from "../../backend/kept";
import type { SqlEngine, SqlScope } from "../../backend/model";

export interface Run {
  text: string;
  scope: SqlScope;
  engine: SqlEngine;
  startedMillis: number;
  /** Null if it did not finish. */
  millis: number | null;
  outcome: string;
}

export const useRuns = create<{ runs: Run[] }>(() => ({ runs: [] }));
keep<{ runs: Run[] }, Run[]>(useRuns, {
  name: "query-history",
  title: "past queries",
  format: 1,
  save: ({ runs }) => runs,
  restore: (runs) => ({ runs: runs.filter(({ text }) => typeof text === "string") }),
});

const MOST_RUNS = 500;
const MOST_CHARACTERS = 2_000_000;

/** Running the same script again moves it to the top. */
export function recordRun(run: Run): void {
  if (run.text.length > MOST_CHARACTERS / 10) return;
  const isSame = ({ text, scope }: Run): boolean =>
    text === run.text && JSON.stringify(scope) === JSON.stringify(run.scope);
  let room = MOST_CHARACTERS;
  const runs = [run, ...useRuns.getState().runs.filter((each) => !isSame(each))];
  useRuns.setState({ runs: runs.slice(0, MOST_RUNS).filter(({ text }) => (room -= text.length) >= 0) });
}
