// The history page: search, comparison, long histories, and commits by others.
import { act, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { History } from "../src/backend/model";
import { searchCommits } from "../src/features/history/lines";
import { showCommit } from "../src/features/history/selection";
import { describeExpiry } from "../src/features/refs/facts";
import { commit, HISTORY, ORDERS } from "./fixtures";
import { backend, click, showOrders, user } from "./page";

const LONGEST = 10_000;

function longHistory(depth: number): History {
  const commits = Array.from({ length: Math.min(depth, LONGEST) }, (_, back) => LONGEST - back).map((id) =>
    commit(`main:${id}`, id > 1 ? [`main:${id - 1}`] : [], { message: `Load ${id}.` }),
  );
  const branches = [{ name: "main", head: `main:${LONGEST}`, ahead: 0, behind: 0 }];
  return { commits, branches, tags: [], hasMore: depth < LONGEST };
}

test("a search needs every word, in a message, branch, tag or number", () => {
  const found = (text: string): string[] => searchCommits(HISTORY, text).map(({ key }) => key);
  expect(found("MAY fix")).toEqual(["fix:3"]);
  expect(found("#4")).toEqual(["fix:4", "main:4"]);
  expect(found("may april")).toEqual([]);
  expect(searchCommits({ ...HISTORY, tags: [{ ...HISTORY.tags[0]!, name: "audited" }] }, "audit")).toHaveLength(1);
});

test("of 10,000 commits only the latest are read, and few are drawn, until a search needs the rest", async () => {
  backend.on({ read_history: ({ depth }) => longHistory(depth) });
  showOrders({ page: "history" });
  expect((await screen.findAllByRole("option")).length).toBeLessThan(60);
  expect(backend.requests("read_history").every(({ depth }) => depth < LONGEST)).toBe(true);
  await user.keyboard("{Control>}f{/Control}load #7");
  expect(await screen.findByRole("heading", { name: "Load 7." })).toBeVisible();
});

test("another view can select a commit that is older than those read so far", async () => {
  backend.on({ read_history: ({ depth }) => longHistory(depth) });
  showOrders();
  act(() => showCommit({ table: ORDERS, branch: "main" }, 12));
  expect(await screen.findByRole("heading", { name: "Load 12." })).toBeVisible();
});

test("two commits are compared from the older to the newer, whichever is picked first", async () => {
  showOrders({ page: "history" });
  await click("option", /^Fix EU prices/);
  await click("button", "Compare…");
  await click("option", /^Close of April/);
  const [older, newer] = [HISTORY.commits.at(-1)!.version, HISTORY.commits[0]!.version];
  await waitFor(() => expect(backend.requests("diff_versions").at(-1)).toMatchObject({ from: older, to: newer }));
  await click("button", "Swap");
  await waitFor(() => expect(backend.requests("diff_versions").at(-1)).toMatchObject({ from: newer, to: older }));
});

test("moving a tag keeps the moment at which it expires", async () => {
  const tags = [{ ...HISTORY.tags[0]!, expiresMillis: Date.now() + 3_600_000 }];
  backend.on({ read_history: () => ({ ...HISTORY, tags }), manage: () => ({ kind: "done", message: "Moved" }) });
  showOrders({ page: "refs" });
  await click("button", "More for april");
  await click("menuitem", "Move tag…");
  await click("button", "Move tag");
  await waitFor(() => expect(backend.requests("manage")).toMatchObject([{ to: { branch: "main", id: 6 } }]));
  expect(backend.requests("manage")[0]).toHaveProperty("retain", expect.stringMatching(/^3[56]\d\ds$/));
});

test("an expiry is told in the unit that fits", () => {
  const left = (minutes: number): string => describeExpiry(minutes * 60_000, 0).split(",")[0]!;
  expect([5, 60, 30 * 24 * 60 - 1].map(left)).toEqual(["Expires in 5 min", "Expires in 1 hour", "Expires in 30 days"]);
  expect(left(-1)).toMatch(/^Due to go/);
});
