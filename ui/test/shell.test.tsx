// The window as a whole: what a restart keeps, the palette, the menu bar and shortcuts.
import { act, screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";
import { Failure } from "../src/backend/call";
import { flushKept } from "../src/backend/kept";
import { openQuery, useWorkspace } from "../src/features/workspace/tabs";
import { matchesKeys } from "../src/kit/keys";
import { bestMatches } from "../src/kit/matching";
import { backend, chooseFromMenu, click, findDialog, restart, showOrders, showPage, user } from "./page";
import FORMAT_1 from "./states/workspace-1.json?raw";

const SCOPE = { catalog: "sample", database: "sales", checkout: null };

function tabNames() {
  const tabs = within(screen.getByRole("tablist", { name: "Open tables and queries" })).getAllByRole("tab");
  return tabs.map((tab) => tab.textContent);
}

test("tabs saved in format 1 open on their versions, and only the one in front is read", async () => {
  backend.states.set("workspace", FORMAT_1);
  await restart();
  expect(await screen.findByRole("button", { name: "Version: tag april" })).toBeVisible();
  expect(screen.getByRole("tab", { name: "Schema" })).toHaveAttribute("aria-selected", "true");
  expect(tabNames()).toEqual(["customers", "ordersapril", "totalsfix"]);
  expect(backend.requests("describe_table").filter(({ table }) => table.table === "customers")).toEqual([]);
  await user.keyboard("{Control>}3{/Control}");
  expect(await screen.findByRole("textbox", { name: "SQL" })).toHaveTextContent("SELECT 2");
  await user.keyboard("{Control>}t{/Control}");
  expect(new Set(useWorkspace.getState().tabs.map(({ id }) => id)).size).toBe(4);
});

test("a query's text and the folds of the tree reach the disk unasked, and outlive a crash", async () => {
  showPage();
  await click("treeitem", "sales");
  act(() => openQuery(SCOPE, "SELECT 'draft'"));
  act(() => openQuery(SCOPE, "SELECT 'later'"));
  await waitFor(() => expect(backend.states.get("workspace")).toContain("later"));
  await restart();
  expect(await screen.findByRole("textbox", { name: "SQL" })).toHaveTextContent("SELECT 'later'");
  expect(await screen.findByRole("treeitem", { name: "sales" })).toHaveAttribute("aria-expanded", "false");
});

test.each([
  ["cut short", FORMAT_1.slice(0, 200)],
  ["newer", FORMAT_1.replace('"format": 1', '"format": 2')],
  ["incomplete", FORMAT_1.replace('"text": "SELECT 2",', "")],
])("a state that is %s is set aside whole, and the window opens", async (_, json) => {
  backend.states.set("workspace", json);
  await restart();
  expect(await screen.findByRole("alert")).toHaveTextContent("Your open tabs are damaged or from a newer Anabranch");
  expect(screen.getByRole("heading", { name: "Anabranch" })).toBeVisible();
  expect([...backend.states.values()]).toContain(JSON.stringify(json));
});

test("a state that could not be read is not written over", async () => {
  backend.states.set("workspace", FORMAT_1);
  backend.on({ read_state: () => Promise.reject(new Failure({ kind: "storage", message: "Permission denied." })) });
  await restart();
  act(() => openQuery(SCOPE, "SELECT 1"));
  await act(flushKept);
  expect(backend.states.get("workspace")).toBe(FORMAT_1);
});

test("a full disk is reported until a write works again", async () => {
  backend.on({ write_state: () => Promise.reject(new Failure({ kind: "storage", message: "The disk is full." })) });
  showPage();
  act(() => openQuery(SCOPE, "SELECT 1"));
  expect(await screen.findByRole("alert")).toHaveTextContent("Your open tabs could not be saved. The disk is full.");
  backend.on({ write_state: () => null });
  await act(flushKept);
  expect(screen.queryByRole("alert")).toBeNull();
});

test("the palette opens a table and runs a command of the tab in front, and no other's", async () => {
  showPage();
  act(() => openQuery(SCOPE, "SELECT 1"));
  await screen.findByRole("textbox", { name: "SQL" });
  await user.keyboard("{Control>}p{/Control}");
  await screen.findByRole("option", { name: "Save query" });
  await user.keyboard("sales.ord");
  await screen.findByRole("option", { name: "orders sample.sales" });
  await user.keyboard("{Enter}");
  await screen.findByRole("grid", { name: "Rows of sales.orders" });
  await user.keyboard("{F1}");
  await findDialog("Command palette");
  expect(screen.queryByRole("option", { name: "Save query" })).toBeNull();
  await user.keyboard("new tag{Enter}");
  await findDialog("New tag");
});

test("the menu bar enables an entry only while its command is on offer, and rests under a dialog", async () => {
  showPage();
  await waitFor(() => expect(backend.menuBar.item("New query")?.isEnabled).toBe(true));
  expect(backend.menuBar.item("Save query")?.isEnabled).toBe(false);
  act(() => backend.menuBar.item("New query")!.choose());
  await waitFor(() => expect(backend.menuBar.item("Save query")?.isEnabled).toBe(true));
  act(() => backend.menuBar.item("Save query")!.choose());
  await findDialog("Save query");
  act(() => backend.menuBar.item("Close tab")!.choose());
  expect(useWorkspace.getState().tabs).toHaveLength(1);
});

test("a tab that comes back by shortcut has the focus where it was", async () => {
  showOrders();
  const grid = await screen.findByRole("grid");
  act(() => grid.focus());
  await user.keyboard("{Control>}t{/Control}");
  await waitFor(() => expect(screen.getByRole("textbox", { name: "SQL" })).toHaveFocus());
  await user.keyboard("{Control>}1{/Control}");
  await waitFor(() => expect(grid).toHaveFocus());
});

test("tabs move and close from their menu", async () => {
  showOrders({ page: "schema" });
  act(() => openQuery(SCOPE, "SELECT 1"));
  await chooseFromMenu("tab", "orders", "Move right");
  await waitFor(() => expect(tabNames()).toEqual(["Query 1", "orders"]));
  await chooseFromMenu("tab", "orders", "Close other tabs");
  await waitFor(() => expect(tabNames()).toEqual(["orders"]));
});

test("shortcuts follow the letter on a Latin layout and the position on others", () => {
  const press = (key: string, code: string, more = {}) =>
    new KeyboardEvent("keydown", { key, code, ctrlKey: true, ...more });
  expect(matchesKeys("Mod+W", press("w", "KeyZ"))).toBe(true);
  expect(matchesKeys("Mod+W", press("z", "KeyW"))).toBe(false);
  expect(matchesKeys("Mod+W", press("ц", "KeyW"))).toBe(true);
  expect(matchesKeys("Mod+1", press("&", "Digit1"))).toBe(true);
  expect(matchesKeys("Mod+Q", press("@", "KeyQ", { altKey: true }))).toBe(false);
});

test("an exact name is found before those that only hold it", () => {
  const items = ["back_orders", "orders_2026", "orders", "refunds"].map((label) => ({ label }));
  expect(bestMatches(items, "Orders").map(({ label }) => label)).toEqual(["orders", "orders_2026", "back_orders"]);
});
