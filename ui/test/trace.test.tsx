// Tracing a number through the history.
import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { TracePoint } from "../src/backend/model";
import { difference, jumpsOf } from "../src/features/trace/steps";
import { backend, choose, click, showOrders } from "./page";

function point(snapshotId: number, value: string | null, more: Partial<TracePoint> = {}): TracePoint {
  const commit = `main:${snapshotId}`;
  return { commit, snapshotId, timeMillis: 0, message: null, value, problem: null, followsSkipped: false, ...more };
}

test.each([
  ["9007199254740992", "9007199254740993", "+1"],
  ["0.1", "0.30", "+0.20"],
  ["1234567.5", "-0.25", "−1,234,567.75"],
  ["-0.5", "-0.75", "−0.25"],
  ["2026-01-01", "2026-01-02", undefined],
  [null, "1", undefined],
])("from %s to %s is %s", (before, after, change) => {
  expect(difference(before, after)).toBe(change);
});

test("jumps come largest first, and pass over commits where the query fails or the value stays", () => {
  const points = [
    point(1, "10"),
    point(2, "12"),
    point(3, null, { problem: "No column." }),
    point(4, "2"),
    point(5, "2"),
  ];
  expect(jumpsOf(points).map(({ index, change }) => [index, change])).toEqual([
    [3, "−10"],
    [1, "+2"],
  ]);
});

test("a jump in a sample blames no commit until the commits that were left out are traced", async () => {
  backend.on({
    trace_value: ({ between }) => ({
      points: between ? [point(5, "1"), point(6, "9")] : [point(2, "1"), point(6, "9", { followsSkipped: true })],
    }),
  });
  showOrders({ page: "trace" });
  await choose(/Number$/, "Total");
  await click("button", "Trace");
  await screen.findByRole("heading", { name: "Between #2 and #6" });
  expect(backend.requests("diff_versions")).toEqual([]);
  await click("button", "Trace these commits");
  await screen.findByRole("heading", { name: "Nightly load" });
  await waitFor(() => expect(backend.requests("trace_value").map(({ between }) => between)).toEqual([null, [2, 6]]));
  expect(backend.requests("trace_value")[1]?.query).toMatch(/^SELECT sum\(`?amount`?\) FROM `?orders`?$/);
});
