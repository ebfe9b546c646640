// Running, remembering and saving queries.
import { act, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Outcome, SavedQuery, SqlScope } from "../src/backend/model";
import { followRename } from "../src/features/workspace/following";
import { openQuery, useWorkspace } from "../src/features/workspace/tabs";
import { catalog, ORDERS } from "./fixtures";
import { backend, chooseFromMenu, click, findDialog, restart, showPage, user } from "./page";

const SCOPE: SqlScope = { catalog: "sample", database: "sales", checkout: null };
const DONE: Outcome = { kind: "done", message: "Done" };

async function showQuery(text: string, scope = SCOPE) {
  showPage();
  act(() => openQuery(scope, text));
  await screen.findByRole("textbox", { name: "SQL" });
}

function answer(outcome: () => Outcome) {
  backend.on({ run_sql: ({ scope }) => ({ outcome: outcome(), scope }) });
}

function ran() {
  return backend.requests("run_sql").map(({ statement }) => statement.text);
}

function keepFiles(...queries: SavedQuery[]) {
  const files = new Map(queries.map(({ name, text }) => [name, text]));
  backend.on({
    list_queries: () => ({ folder: "/queries", queries: [...files].map(([name, text]) => ({ name, text })) }),
    save_query: ({ query, replaces }) => (files.delete(replaces ?? ""), files.set(query.name, query.text), null),
    delete_query: ({ name }) => (files.delete(name), null),
  });
  return files;
}

test("a cancel that comes too late for its statement still stops the script", async () => {
  backend.on({ run_sql: ({ scope }, job) => job.untilCancelled().catch(() => ({ outcome: DONE, scope })) });
  await showQuery("CALL a\nCALL b");
  await user.keyboard("{Control>}{Enter}{/Control}");
  await waitFor(() => expect(ran()).toEqual(["CALL a"]));
  await click("button", "Cancel");
  await screen.findByText(/leaving 1 statement not run/);
  expect(ran()).toEqual(["CALL a"]);
});

test("DROP TABLE waits for the table's name, and declining stops the script", async () => {
  answer(() => DONE);
  await showQuery("DROP TABLE orders\nSELECT 1");
  await click("button", "Run");
  await click("button", "Cancel", await findDialog("Drop table sales.orders"));
  await screen.findByText(/leaving 1 statement not run/);
  expect(ran()).toEqual([]);
  await click("button", "Run");
  await findDialog("Drop table sales.orders");
  await user.keyboard("orders{Enter}");
  await waitFor(() => expect(ran()).toEqual(["DROP TABLE orders", "SELECT 1"]));
});

test("after a commit to a new branch the tab is on that branch, and the rest does not run on main", async () => {
  answer(() => backend.staged());
  const counts = { inserted: 0, updated: 1, deleted: 0 };
  const write = { table: ORDERS, branch: "fix", snapshotId: 7, counts, summary: "1 updated", notes: [] };
  backend.on({ commit_review: () => ({ kind: "written", write }) });
  await showQuery("UPDATE orders SET a = 1\nDELETE FROM orders");
  await click("button", "Run");
  await click("button", "Commit to main");
  await screen.findByText(/leaving 1 statement not run/);
  expect(screen.getByRole("list", { name: /touches/ })).toHaveTextContent("Writes sales.orders on fix");
  expect(ran()).toHaveLength(1);
});

test("typing that goes on during a slow write does not commit its review", async () => {
  let finish;
  backend.on({
    run_sql: ({ scope }) => new Promise((resolve) => (finish = () => resolve({ outcome: backend.staged(), scope }))),
  });
  await showQuery("DELETE FROM orders");
  await click("button", "Run");
  await waitFor(() => expect(ran()).toHaveLength(1));
  await user.keyboard("sel");
  finish();
  await screen.findByRole("button", { name: /^Commit to main/ });
  await user.keyboard("ect 1{Enter}");
  expect(backend.requests("commit_review")).toEqual([]);
});

test("a saved query follows a renamed connection", async () => {
  keepFiles();
  answer(() => DONE);
  await showQuery("SELECT 1");
  await user.keyboard("{Control>}s{/Control}");
  await findDialog("Save query");
  await user.keyboard("totals{Enter}");
  await screen.findByRole("tab", { name: "totals" });
  act(() => useWorkspace.setState({ tabs: [], activeId: null }));
  act(() => followRename({ catalog: "sample" }, { catalog: "demo" }));
  await click("option", "totals");
  await click("button", "Run");
  await waitFor(() => expect(backend.requests("run_sql")).toMatchObject([{ scope: { catalog: "demo" } }]));
});

test("Spark is offered only where the connection has it, and is not used elsewhere", async () => {
  answer(() => DONE);
  backend.on({
    list_catalogs: () => [catalog("sample", { options: { "spark.connect.uri": "sc://s:1" } }), catalog("plain")],
  });
  await showQuery("SELECT 1");
  await click("radio", "Spark");
  await click("button", "Run");
  await screen.findByRole("note");
  await click("button", /Catalog$/);
  await click("option", "plain");
  expect(screen.queryByRole("radio", { name: "Spark" })).toBeNull();
  await click("button", "Run");
  await waitFor(() => expect(backend.requests("run_sql").map(({ engine }) => engine)).toEqual(["spark", "local"]));
});

test("a past query is found after a restart, and opens on the branch where it ran", async () => {
  answer(() => ({ kind: "rows", rows: backend.rowsOf(["n"], [["1"]]) }));
  await showQuery("SELECT count(*) FROM orders", { ...SCOPE, checkout: { table: ORDERS, branch: "fix" } });
  await click("button", "Run");
  await waitFor(() => expect(backend.states.get("query-history")).toContain("count(*)"));
  backend.states.delete("workspace");
  await restart();
  await user.keyboard("{Control>}{Shift>}H{/Shift}{/Control}");
  await click("option", /^SELECT count.* 1 row/);
  expect(await screen.findByRole("textbox", { name: "SQL" })).toHaveTextContent("SELECT count(*) FROM orders");
  expect(screen.getByRole("button", { name: "Version: branch fix" })).toBeVisible();
});

test("a query is saved, renamed and deleted, and its tab keeps the text", async () => {
  const files = keepFiles();
  await showQuery("SELECT 1");
  await user.keyboard("{Control>}s{/Control}");
  await findDialog("Save query");
  await user.keyboard("totals.sql{Enter}");
  await screen.findByRole("tab", { name: "totals" });
  await chooseFromMenu("option", "totals", "Rename…");
  await findDialog("Rename totals");
  await user.keyboard("sums{Enter}");
  await screen.findByRole("tab", { name: "sums" });
  expect([...files]).toEqual([["sums", "SELECT 1"]]);
  await chooseFromMenu("option", "sums", "Delete…");
  await click("button", "Delete query");
  await screen.findByRole("tab", { name: "Query 1" });
  expect(files.size).toBe(0);
  expect(screen.getByRole("textbox", { name: "SQL" })).toHaveTextContent("SELECT 1");
});

test("a file that another program changed is not saved over unasked, and opens as it now is", async () => {
  const files = keepFiles({ name: "totals", text: "SELECT 1" });
  showPage();
  await click("option", "totals");
  await screen.findByRole("textbox", { name: "SQL" });
  files.set("totals", "SELECT 2");
  await click("button", "Save query");
  await click("button", "Cancel", await findDialog("totals.sql has changed"));
  expect(files.get("totals")).toBe("SELECT 2");
  await click("option", "totals");
  await waitFor(() => expect(screen.getByRole("textbox", { name: "SQL" })).toHaveTextContent("SELECT 2"));
});
