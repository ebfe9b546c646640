// How a history becomes rows and lanes.
import { expect, test } from "vitest";
import type { Commit, History } from "../src/backend/model";
import { entriesOf, versionBefore } from "../src/features/history/entries";
import { laneCount, layOut } from "../src/features/history/lanes";
import { commit, HISTORY } from "./fixtures";

const keysOf = (history: History, unfolded: string[] = []): string[] =>
  entriesOf(history, new Set(unfolded)).map(({ key }) => key);
const lanesOf = (commits: Commit[]): number[] => layOut(commits).map(({ lane }) => lane);

test("a run of compactions folds into one row that leads on to the commit before it", () => {
  const fold = entriesOf(HISTORY, new Set()).find(({ kind }) => kind === "compactions");
  expect(fold).toMatchObject({ key: "main:5", count: 3, parents: ["main:2"] });
  expect(keysOf(HISTORY)).not.toContain("main:4");
});

test("an opened fold shows every compaction", () => {
  expect(keysOf(HISTORY, ["main:5"]).slice(3, 6)).toEqual(["main:5", "main:4", "main:3"]);
});

test("a tagged compaction is not hidden in a fold", () => {
  const tags = [{ name: "kept", branch: "main", commit: "main:4", snapshotId: 4, expiresMillis: null }];
  expect(keysOf({ ...HISTORY, tags })).toEqual(expect.arrayContaining(["main:5", "main:4"]));
});

test("expired history gets a row of its own between the commits that survive", () => {
  const commits = [commit("main:9", ["main:2"], { followsGap: true }), commit("main:2", [])];
  expect(entriesOf({ ...HISTORY, commits }, new Set()).map(({ kind, parents }) => [kind, parents])).toEqual([
    ["commit", ["gap:main:9"]],
    ["gap", ["main:2"]],
    ["commit", []],
  ]);
});

test("main keeps the first lane even when a branch is newer, and the branch rejoins at its fork", () => {
  const rows = layOut([commit("fix:2", ["main:1"]), commit("main:2", ["main:1"]), commit("main:1", [])]);
  expect(rows.map(({ lane }) => lane)).toEqual([1, 0, 0]);
  expect(rows[1]?.passing).toMatchObject([{ lane: 1, branch: "fix" }]);
  expect(rows[2]?.arriving.map(({ lane }) => lane).sort()).toEqual([0, 1]);
});

test("a merge opens a lane in the colour of the branch that it took in", () => {
  const rows = layOut([commit("main:2", ["main:1", "fix:2"]), commit("fix:2", ["main:1"]), commit("main:1", [])]);
  expect(rows[0]?.leaving).toEqual([
    { lane: 0, branch: "main" },
    { lane: 1, branch: "fix" },
  ]);
  expect(laneCount(rows)).toBe(2);
});

test("a lane is used again once its branch has rejoined", () => {
  expect(
    lanesOf([commit("b:3", ["main:2"]), commit("main:2", ["main:1"]), commit("a:2", ["main:1"]), commit("main:1", [])]),
  ).toEqual([1, 0, 1, 0]);
});

test("a branch keeps its own lane where a child forks from it", () => {
  expect(lanesOf([commit("child:3", ["a:2"]), commit("a:3", ["a:2"]), commit("a:2", [])])).toEqual([1, 2, 2]);
});

test("a commit is compared with its first parent, the empty table, or nothing if that expired", () => {
  const { commits } = HISTORY;
  expect(versionBefore(commits[2]!, commits)).toEqual({ kind: "snapshot", branch: "main", id: 2 });
  expect(versionBefore(commit("main:1", []), commits)).toBeNull();
  expect(versionBefore(commits.at(-1)!, commits)).toBeUndefined();
  expect(versionBefore(commit("main:40", ["main:39"]), commits)).toMatchObject({ id: 39 });
});
