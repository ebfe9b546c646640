// Every write goes through the review panel.
import { act, screen, within } from "@testing-library/react";
import { expect, test } from "vitest";
import { Failure } from "../src/backend/call";
import { headOf } from "../src/backend/versions";
import { hasTypedSinceStaging, stage } from "../src/features/review/stage";
import { openQuery } from "../src/features/workspace/tabs";
import { ORDERS } from "./fixtures";
import { backend, click, findDialog, showOrders, showPage, user } from "./page";

async function stageScript(script: string): Promise<HTMLElement> {
  backend.on({ run_sql: ({ scope }) => ({ scope, outcome: backend.staged() }) });
  showPage();
  act(() => openQuery({ catalog: "sample", database: "sales", checkout: null }, script));
  await click("button", "Run");
  return findDialog("Review changes");
}

test("a write shows each cell before and after, and commits with the user's message", async () => {
  const panel = await stageScript("UPDATE orders SET amount = 89.9");
  expect(await within(panel).findByRole("gridcell", { name: /99\.90.*→.*89\.90/ })).toBeVisible();
  expect(panel).toHaveTextContent("1 added");
  expect(panel).toHaveTextContent("Added column note STRING");
  expect(backend.requests("run_sql")[0]?.write.mode).toBe("review");
  expect(backend.requests("commit_review")).toEqual([]);

  await user.keyboard("{Control>}a{/Control}Fix a price{Enter}");
  expect(await screen.findByRole("note")).toHaveTextContent("Committed #7 to sales.orders on main");
  expect(backend.requests("commit_review")).toEqual([{ id: 1, message: "Fix a price" }]);
});

test("typing during a write still counts against it once a second write has begun", async () => {
  let finish = () => {};
  const staging = stage(() => new Promise<void>((resolve) => (finish = resolve)));
  await user.keyboard("x");
  await stage(() => Promise.resolve());
  finish();
  await staging;
  expect(hasTypedSinceStaging()).toBe(true);
  await stage(() => Promise.resolve());
  expect(hasTypedSinceStaging()).toBe(false);
});

test("discarding commits nothing and stops the script", async () => {
  await click("button", "Discard", await stageScript("DELETE FROM orders\nDROP TABLE customers"));
  expect(await screen.findByText(/leaving 1 statement not run/)).toBeVisible();
  expect(backend.requests("discard_review")).toEqual([{ id: 1 }]);
  expect(backend.requests("run_sql")).toHaveLength(1);
  expect(backend.requests("commit_review")).toEqual([]);
});

test("when the table has moved, the new diff comes back for another look", async () => {
  const panel = await stageScript("UPDATE orders SET amount = amount - 10");
  backend.on({ commit_review: () => backend.staged({ id: 2, diff: backend.diff("12.00") }) });
  await click("button", "Commit to main");
  expect(await within(panel).findByRole("alert")).toHaveTextContent("Nothing is committed yet");
  expect(await within(panel).findByRole("gridcell", { name: /12\.00/ })).toBeVisible();
  await click("button", "Discard");
  expect(backend.requests("discard_review")).toEqual([{ id: 2 }]);
});

test("a commit that fails says why and keeps the panel open", async () => {
  const panel = await stageScript("DELETE FROM orders");
  backend.on({ commit_review: () => Promise.reject(new Failure({ kind: "storage", message: "The disk is full." })) });
  await click("button", "Commit to main");
  expect(await within(panel).findByRole("alert")).toHaveTextContent("The disk is full.");
  expect(within(panel).getByRole("button", { name: "Commit to main" })).toBeDisabled();
});

test("a review can be committed to a new branch, and survives a name that is refused", async () => {
  await stageScript("DELETE FROM orders");
  backend.on({ commit_review: () => Promise.reject(new Failure({ kind: "alreadyExists", message: "fix exists." })) });
  await click("button", "Commit to a new branch…");
  await user.keyboard("fix{Enter}");
  expect(await screen.findByRole("alert")).toHaveTextContent("fix exists.");
  await click("button", "Cancel");
  expect(await screen.findByRole("button", { name: "Commit to main" })).toBeEnabled();
  expect(backend.requests("commit_review")).toEqual([{ id: 1, message: null, newBranch: "fix" }]);
});

test("beside a streaming job, a write goes ahead only on the user's word that the job has stopped", async () => {
  backend.on({
    promote: ({ write }) =>
      write.jobStopped
        ? backend.staged()
        : Promise.reject(new Failure({ kind: "streamingJob", message: "Flink wrote here a minute ago." })),
  });
  showOrders({ version: headOf("fix") });
  await click("button", "Promote to main…");
  await click("button", "The job is stopped: write anyway");
  expect(await screen.findByRole("button", { name: "Commit to main" })).toBeVisible();
  expect(backend.requests("promote").map(({ write }) => write.jobStopped)).toEqual([undefined, true]);
});

test("a query opened from a branch runs on that branch", async () => {
  backend.on({ run_sql: ({ scope }) => ({ scope, outcome: { kind: "rows", rows: backend.rowsOf(["n"], [["1"]]) } }) });
  showOrders({ version: headOf("fix") });
  await click("button", "Query");
  expect(await screen.findByRole("group", { name: "Branch that statements touch" })).toHaveTextContent(
    /sales\.orders.*fix/,
  );
  await click("button", "Run");
  await screen.findByRole("grid", { name: "Query result" });
  expect(backend.requests("run_sql")[0]?.scope.checkout).toEqual({ table: ORDERS, branch: "fix" });
});
