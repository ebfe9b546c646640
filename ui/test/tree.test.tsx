// The catalog tree: its size, its menus, and catalogs that fail.
import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";
import { Failure } from "../src/backend/call";
import { draftOf, recordEdits } from "../src/features/edit/drafts";
import { newEdit } from "../src/features/edit/edits";
import { catalog, ORDERS, tablesNamed } from "./fixtures";
import { backend, choose, click, chooseFromMenu, findDialog, showOrders, showPage, user } from "./page";

const DONE = { kind: "done", message: "Done" } as const;

test("of 5,000 tables only those in view are drawn, and a search finds any by its words", async () => {
  backend.on({ list_tables: () => tablesNamed(...Array.from({ length: 5000 }, (_, n) => `daily_${n}_totals`)) });
  showPage();
  await screen.findByRole("treeitem", { name: "daily_0_totals" });
  expect(screen.getAllByRole("treeitem").length).toBeLessThan(40);
  await user.keyboard("{Control>}k{/Control}TOTALS 4999");
  expect(screen.getAllByRole("treeitem").map((row) => row.ariaLabel)).toEqual(["sample", "sales", "daily_4999_totals"]);
});

test("among 5,000 tables, an import's destination is found by typing", async () => {
  backend.picked = "/data/june.csv";
  backend.on({ list_tables: () => tablesNamed(...Array.from({ length: 5000 }, (_, n) => `t_${n}`)) });
  showPage();
  await chooseFromMenu("treeitem", "t_0", "Import files…");
  await waitFor(() =>
    expect(screen.getByRole("button", { name: "t_0 Table" })).toHaveAttribute("aria-haspopup", "dialog"),
  );
  await click("button", "t_0 Table");
  await user.keyboard("t_499{Enter}");
  await screen.findByRole("button", { name: "t_499 Table" });
  expect(backend.requests("inspect_files").at(-1)?.target?.table.table).toBe("t_499");
});

test("a table of another format is listed, and cannot be opened or dropped", async () => {
  backend.on({ list_tables: () => [{ name: "legacy", isPaimon: false }] });
  showPage();
  await click("treeitem", "legacy, not Paimon");
  await user.keyboard("{Enter}{Delete}");
  expect(screen.queryByRole("tab")).toBeNull();
  expect(screen.queryByRole("dialog")).toBeNull();
});

test("renaming a table takes its tab and its unsaved edits along", async () => {
  backend.on({ manage: () => DONE });
  showOrders({ page: "schema" });
  recordEdits({ table: ORDERS, branch: "main" }, ["id"], [newEdit(null, ["1"])]);
  await click("treeitem", "orders");
  await user.keyboard("{F2}");
  await findDialog("Rename sales.orders");
  await user.keyboard("sold{Enter}");
  await screen.findByRole("tab", { name: "sold" });
  expect(backend.requests("manage")).toEqual([{ kind: "renameTable", table: ORDERS, to: "sold" }]);
  expect(draftOf({ table: { ...ORDERS, table: "sold" }, branch: "main" }).edits).toHaveLength(1);
});

test("dropping a table says what goes, and waits for its exact name", async () => {
  backend.on({ manage: () => DONE });
  showOrders({ page: "schema" });
  await chooseFromMenu("treeitem", "orders", "Drop table…");
  const dialog = await findDialog("Drop table sales.orders");
  await waitFor(() => expect(dialog).toHaveTextContent("100,000,000 rows on main, 1 other branch, 1 tag"));
  await user.keyboard("order{Enter}");
  expect(backend.requests("manage")).toEqual([]);
  await user.keyboard("s{Enter}");
  await screen.findByText("Dropped table sales.orders");
  expect(backend.requests("manage")).toEqual([{ kind: "dropTable", table: ORDERS }]);
  expect(screen.queryByRole("tab")).toBeNull();
});

test("a new table's form keeps what was typed when the backend refuses it", async () => {
  backend.on({ manage: () => Promise.reject(new Failure({ kind: "alreadyExists", message: "It exists." })) });
  showPage();
  await chooseFromMenu("treeitem", "sales", "New table…");
  await findDialog("New table");
  await user.keyboard("refunds");
  await click("button", "Add column");
  await user.keyboard("day");
  await choose(/Column 2 type/, "DATE");
  await click("checkbox", "Column 2 partitions the table");
  await click("button", "Create table");
  expect(await screen.findByRole("alert")).toHaveTextContent("It exists.");
  expect(screen.getByRole("textbox", { name: "Column 2 name" })).toHaveValue("day");
  expect(backend.requests("manage")).toMatchObject([
    {
      table: { ...ORDERS, table: "refunds" },
      columns: [
        { name: "id", sqlType: "BIGINT", nullable: false },
        { name: "day", sqlType: "DATE", nullable: true },
      ],
      primaryKey: ["id"],
      partitionKeys: ["day"],
    },
  ]);
});

test("a read-only connection offers no change", async () => {
  backend.on({ list_catalogs: () => [catalog("sample", { readOnly: true })] });
  showPage();
  await click("treeitem", "customers");
  screen.getByRole("tree").focus();
  await user.keyboard("{Shift>}{F10}{/Shift}");
  const items = within(await screen.findByRole("menu")).getAllByRole("menuitem");
  expect(items.filter((item) => item.ariaDisabled).map((item) => item.querySelector("span")!.textContent)).toEqual([
    "Import files…",
    "Rename…",
    "Drop table…",
  ]);
});

test("a catalog that hangs or fails holds up no other, and its error can be read in full", async () => {
  const refused = new Failure({ kind: "storage", message: "Nothing answers at lake.", hint: "Check the VPN." });
  backend.on({
    list_catalogs: () => [catalog("slow"), catalog("down"), catalog("sample")],
    list_databases: ({ catalog }, job) =>
      catalog === "slow" ? job.untilCancelled() : catalog === "down" ? Promise.reject(refused) : ["sales"],
  });
  showPage();
  await click("treeitem", "sample");
  await click("treeitem", "orders");
  await screen.findByRole("grid", { name: "Rows of sales.orders" });
  await click("treeitem", "down");
  await click("treeitem", "Nothing answers at lake.");
  expect(await findDialog("Cannot list down")).toHaveTextContent("Check the VPN.");
});
