// Editing in the grid, from the first key to the commit.
import { act, screen, waitFor, within } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import { Failure } from "../src/backend/call";
import { refresh } from "../src/backend/queries";
import { catalog } from "./fixtures";
import formatOne from "./formats/edits-1.json?raw";
import { expectRows, findGrid, focusGrid, serveRows } from "./gridSteps";
import { backend, click, findDialog, restart, user } from "./page";

const ACME = ["1", "Acme", "10.00", null];
const BOREL = ["2", "Borel", "20.00", "rush"];
const [FIRST, SECOND] = ["1 1 Acme 10.00 NULL", "2 2 Borel 20.00 rush"];
const TO_AMOUNT = "{Home}{ArrowRight}{ArrowRight}";
const control = (keys: string) => user.keyboard(`{Control>}${keys}{/Control}`);

beforeEach(() => serveRows([ACME, BOREL]));

async function editAmount(): Promise<void> {
  await focusGrid();
  await user.keyboard(`${TO_AMOUNT}12.5{Enter}`);
  await expectRows("~ 1 Acme 12.50 NULL", SECOND);
}

async function review() {
  await control("s");
  await findDialog("Review your edits");
  return backend.requests("edit_rows").at(-1)!.edits;
}

async function startFrom(json: string): Promise<void> {
  await focusGrid();
  await waitFor(() => expect(backend.states.get("workspace")).toContain("orders"));
  backend.states.set("edits", json);
  await restart();
}

test("changed, deleted and added rows go to one review, and leave the disk once committed", async () => {
  await editAmount();
  await control("{Delete}{Enter}");
  await expectRows("~ 1 Acme 12.50 NULL", "− 2 Borel 20.00 rush", "+ NULL NULL NULL NULL");
  await user.keyboard("3{Tab}Cora{Enter}");
  expect(await review()).toEqual([
    { before: ACME, after: ["1", "Acme", "12.50", null] },
    { before: BOREL, after: null },
    { before: null, after: ["3", "Cora", null, null] },
  ]);
  await click("button", "Commit to main");
  await waitFor(() => expect(backend.states.get("edits")).toBe('{"format":1,"content":[]}'));
  expect(screen.queryByRole("region", { name: "Unsaved edits" })).toBeNull();
});

test("a review that is discarded, or a write that fails, keeps the edits", async () => {
  await editAmount();
  await review();
  await user.keyboard("{Escape}");
  await screen.findByText(/Your edits are still in the grid/);
  backend.on({ edit_rows: () => Promise.reject(new Failure({ kind: "storage", message: "The disk is full." })) });
  await click("button", "Review and commit…");
  await screen.findByText("The disk is full.");
  await expectRows("~ 1 Acme 12.50 NULL", SECOND);
});

test("a value that does not fit is refused as it is typed, and Escape gives it up", async () => {
  await focusGrid();
  await user.keyboard(`${TO_AMOUNT}ten`);
  await screen.findByText("'ten' is not a number.");
  await user.keyboard("{Enter}");
  expect(screen.getByRole("textbox", { name: "Edit amount" })).toBeInvalid();
  await user.keyboard("{Escape}");
  await expectRows(FIRST, SECOND);
});

test("looking at a cell, or typing its value another way, is no edit", async () => {
  await focusGrid();
  await user.keyboard("{End}{Enter}{Enter}{ArrowLeft}20{Enter}");
  await waitFor(() => expect(backend.requests("check_values")).not.toHaveLength(0));
  await expectRows(FIRST, SECOND);
});

test("a pasted block runs on into new rows, marks what does not fit, and is undone in one step", async () => {
  await focusGrid();
  await user.keyboard("{Home}{ArrowDown}");
  await user.paste("2\tBrel\t\r\n3\tCora\tlots\r\n");
  await expectRows(FIRST, "~ 2 Brel NULL rush", "+ 3 Cora lots NULL");
  await control("s");
  await screen.findByText("Fix the marked values, then commit.");
  expect(screen.getByRole("gridcell", { selected: true })).toHaveTextContent("lots");
  expect(backend.requests("edit_rows")).toEqual([]);
  await control("z");
  await expectRows(FIRST, SECOND);
  await control("y");
  await expectRows(FIRST, "~ 2 Brel NULL rush", "+ 3 Cora lots NULL");
});

test("a block that is too wide pastes nothing", async () => {
  await focusGrid();
  await user.keyboard("{End}");
  await user.paste("a\tb");
  await screen.findByText(/2 columns wide, and there is room for 1/);
  await expectRows(FIRST, SECOND);
});

test("editing the second of two identical rows changes that one alone, in any order", async () => {
  serveRows([ACME, ACME, BOREL], []);
  await focusGrid();
  await user.keyboard(`${TO_AMOUNT}{ArrowDown}{Delete}`);
  await expectRows(FIRST, "~ 1 Acme NULL NULL", "3 2 Borel 20.00 rush");
  await user.keyboard("{Alt>}{ArrowDown}{/Alt}");
  await expectRows("1 2 Borel 20.00 rush", "~ 1 Acme NULL NULL", "3 1 Acme 10.00 NULL");
  expect(await review()).toEqual([{ before: ACME, after: ["1", "Acme", null, null] }]);
});

test("an open cell is written to its own row, though a commit has put another in its place", async () => {
  await focusGrid();
  await user.keyboard(`${TO_AMOUNT}1`);
  serveRows([BOREL, ACME]);
  await act(refresh);
  await expectRows("1 2 Borel 20.00 rush", "2 1 Acme 10.00 NULL");
  await user.keyboard("5{Enter}");
  await expectRows("1 2 Borel 20.00 rush", "~ 1 Acme 15.00 NULL");
});

test("edits survive a crash", async () => {
  await editAmount();
  await waitFor(() => expect(backend.states.get("edits")).toContain("12.50"));
  await restart();
  await expectRows("~ 1 Acme 12.50 NULL", SECOND);
});

test("after a crash in the review, the grid warns that the commit may have gone through", async () => {
  await editAmount();
  await review();
  await restart();
  await screen.findByText(/If History shows their commit, discard them/);
});

test("edits saved in format 1 open", async () => {
  await startFrom(formatOne);
  await expectRows("~ 1 Acme 12.50 NULL", "− 2 Borel 20.00 rush", "+ 4 Dana NULL new");
});

test("edits made with other columns wait until they are carried over by name", async () => {
  await startFrom(formatOne.replace('"note"', '"remark"'));
  await screen.findByText(/It no longer has remark/);
  await expectRows(FIRST, SECOND);
  await click("button", "Carry them over");
  await expectRows("~ 1 Acme 12.50 NULL", "! 2 Borel 20.00 NULL", "+ 4 Dana NULL NULL");
});

test("a row that someone else changed is a conflict, and nothing is staged until it is settled", async () => {
  await editAmount();
  const theirs = ["1", "Acme Ltd", "11.00", null];
  backend.on({
    find_stale_edits: ({ edits }) =>
      edits[0]!.before![1] === "Acme" ? [{ edit: 0, reason: "It has changed.", stored: theirs }] : [],
  });
  await control("s");
  const dialog = await findDialog("1 edit in conflict");
  expect(within(dialog).getByRole("row", { name: "amount 10.00 11.00 12.50" })).toBeVisible();
  expect(backend.requests("edit_rows")).toEqual([]);
  await click("radio", "Keep my cells");
  await click("button", "Continue");
  await findDialog("Review your edits");
  expect(backend.requests("edit_rows")[0]!.edits).toEqual([
    { before: theirs, after: ["1", "Acme Ltd", "12.50", null] },
  ]);
});

test("discarding can be undone", async () => {
  await editAmount();
  await click("button", "Discard");
  await expectRows(FIRST, SECOND);
  await control("z");
  await expectRows("~ 1 Acme 12.50 NULL", SECOND);
});

test("a table's rules refuse the whole of a change, with their reason", async () => {
  const columns = [null, null, "amount orders the rows.", null];
  backend.on({ edit_rules: () => ({ insert: null, update: null, delete: "Deletes are ignored.", columns }) });
  await focusGrid();
  await screen.findByRole("button", { name: "Limited editing" });
  await user.keyboard("{Home}{ArrowRight}");
  await user.paste("Other\t5");
  await screen.findByText("amount orders the rows.");
  await control("{Delete}");
  await screen.findByText("Deletes are ignored.");
  await expectRows(FIRST, SECOND);
});

test("a tag says why it cannot be edited", async () => {
  const grid = await focusGrid({ version: { kind: "tag", branch: "main", tag: "april" } });
  await user.keyboard("{Home}5");
  await screen.findByText(/This is tag april, which cannot change/);
  expect(grid).toHaveAttribute("aria-readonly", "true");
});

test("a read-only connection says why it cannot be edited", async () => {
  backend.on({ list_catalogs: () => [catalog("sample", { readOnly: true })] });
  await focusGrid();
  await click("button", "Why read-only?");
  await screen.findByText(/The connection sample is read-only/);
  expect(await findGrid()).toHaveAttribute("aria-readonly", "true");
});
