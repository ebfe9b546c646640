// Finding tables and versions, and what is shown when that goes wrong.
import { act, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import { Failure } from "../src/backend/call";
import { rangeAt, selectionInPlace } from "../src/features/sql/positions";
import { openQuery } from "../src/features/workspace/tabs";
import { ORDERS } from "./fixtures";
import { backend, click, showOrders, showPage, user } from "./page";

test("a large catalog lists a database's tables only once it is opened, all by keyboard", async () => {
  backend.on({ list_databases: () => ["a", "b", "c", "d"] });
  showPage();
  await screen.findByRole("treeitem", { name: "d" });
  expect(backend.requests("list_tables")).toEqual([]);
  screen.getByRole("tree").focus();
  await user.keyboard("{ArrowDown}{ArrowDown}{ArrowRight}");
  await screen.findByRole("treeitem", { name: "orders" });
  await user.keyboard("{ArrowDown}{Enter}");
  expect(await screen.findByRole("grid", { name: "Rows of a.customers" })).toBeVisible();
  expect(backend.requests("list_tables").every(({ database }) => database === "a")).toBe(true);
});

test("searching narrows the tree, and Enter opens the first match", async () => {
  showPage();
  await screen.findByRole("treeitem", { name: "customers" });
  await user.keyboard("{Control>}k{/Control}ord{Enter}");
  expect(screen.queryByRole("treeitem", { name: "customers" })).toBeNull();
  expect(await screen.findByRole("tab", { name: "orders" })).toBeVisible();
});

test("a folder that cannot be read is reported with the next step", async () => {
  backend.picked = "/locked";
  backend.on({
    open_warehouse: () =>
      Promise.reject(new Failure({ kind: "storage", message: "Cannot read /locked.", hint: "Check its permissions." })),
  });
  showPage();
  await click("button", "Open folder…");
  expect(await screen.findByRole("alert")).toHaveTextContent("Cannot read /locked.Check its permissions.");
});

test("rows that fail to open can be tried again", async () => {
  backend.on({ open_rows: () => Promise.reject(new Failure({ kind: "damaged", message: "A manifest is missing." })) });
  showOrders();
  expect(await screen.findByRole("alert")).toHaveTextContent("A manifest is missing.");
  backend.on({ open_rows: () => backend.rowsOf(["id"], []) });
  await click("button", "Try again");
  expect(await screen.findByText("No rows yet")).toBeVisible();
});

test("a commit opens read-only, and a branch can start from it", async () => {
  backend.on({ create_branch: () => null });
  showOrders({ page: "history" });
  await click("option", /^Import may\.csv/);
  const version = { kind: "snapshot", branch: "fix", id: 3 };
  await waitFor(() =>
    expect(backend.requests("diff_versions").at(-1)).toMatchObject({ from: { branch: "main", id: 2 }, to: version }),
  );
  await click("button", "View data");
  expect(await screen.findByRole("button", { name: "Import…" })).toBeDisabled();
  await click("button", "Branch from here");
  await user.keyboard("retry{Enter}");
  expect(await screen.findByRole("button", { name: "Version: branch retry" })).toBeVisible();
  expect(backend.requests("create_branch")).toEqual([{ table: ORDERS, name: "retry", from: version }]);
});

test("a SQL error is underlined where it lies", async () => {
  backend.on({
    run_sql: () =>
      Promise.reject(new Failure({ kind: "notFound", message: "No column amont.", position: { line: 1, column: 8 } })),
  });
  showPage();
  act(() => openQuery({ catalog: "sample", database: null, checkout: null }, "SELECT amont FROM orders"));
  await click("button", "Run");
  expect(await screen.findByRole("alert")).toHaveTextContent("No column amont.");
  await waitFor(() => expect(document.querySelector(".cm-lintRange-error")).toHaveTextContent(/^amont$/));
});

test("a closed query can be brought back with its text", async () => {
  showPage();
  act(() => openQuery({ catalog: "sample", database: null, checkout: null }, "SELECT 42"));
  await user.keyboard("{Control>}w{/Control}");
  expect(screen.queryByRole("tab")).toBeNull();
  await user.keyboard("{Control>}{Shift>}T{/Shift}{/Control}");
  expect(await screen.findByRole("textbox", { name: "SQL" })).toHaveTextContent("SELECT 42");
});

test("positions count characters, not UTF-16 units, and survive running a selection", () => {
  expect(rangeAt("SELECT 1;\n'🙂' oops", { line: 2, column: 5 })).toEqual({ from: 15, to: 19 });
  expect(selectionInPlace("a;\n🙂 b; c", 6, 8)).toBe("  \n  b;");
});
