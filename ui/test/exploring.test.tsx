// Sorting, filtering, hiding and profiling in the grid.
import { act, screen, waitFor } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import { Failure } from "../src/backend/call";
import { refresh } from "../src/backend/queries";
import { expectRows, findGrid, focusGrid, serveRows } from "./gridSteps";
import { backend, click, user } from "./page";

const ROWS = [
  ["1", "Acme", "10.00", "a"],
  ["2", "Borel", "20.00", "b"],
];
const BOTH = ["1 1 Acme 10.00 a", "2 2 Borel 20.00 b"];
const filterCustomer = (text: string) => user.keyboard(`{Home}{ArrowRight}{Control>}f{/Control}${text}{Enter}`);

beforeEach(() => serveRows(ROWS));

test("a heading sorts up, down and not at all, and lets go of each order's rows", async () => {
  await focusGrid();
  const heading = screen.getByRole("columnheader", { name: /^amount/ });
  for (const order of ["ascending", "descending", null]) {
    await user.click(heading);
    await waitFor(() => expect(heading.getAttribute("aria-sort")).toBe(order));
  }
  await waitFor(() => expect(backend.openRows.size).toBe(1));
});

test("a filter holds through a new commit and a visit to another page", async () => {
  await focusGrid();
  await filterCustomer("Borel");
  await expectRows("1 2 Borel 20.00 b");
  serveRows([...ROWS, ["3", "Borel", "30.00", "c"]]);
  await act(refresh);
  await expectRows("1 2 Borel 20.00 b", "2 3 Borel 30.00 c");
  await click("tab", "History");
  await click("tab", "Data");
  await screen.findByText("2 of 3 rows · 4 columns");
});

test("a filter that fails stays in its form, and is not shown as in force", async () => {
  backend.on({ view_rows: () => Promise.reject(new Failure({ kind: "invalid", message: "That is no date." })) });
  await focusGrid();
  await filterCustomer("soon");
  await screen.findByText("That is no date.");
  expect(screen.getByRole("textbox", { name: "Value" })).toHaveValue("soon");
  expect(screen.queryByRole("button", { name: /^Remove filter/ })).toBeNull();
  await expectRows(...BOTH);
});

test("a long sort can be stopped", async () => {
  backend.on({ view_rows: (_, job) => job.untilCancelled() });
  await focusGrid();
  await user.keyboard("{Alt>}{ArrowUp}{/Alt}");
  await click("button", "Stop");
  await findGrid();
  expect(screen.queryByRole("button", { name: /^Remove ascending sort/ })).toBeNull();
});

test("a bar of the profile filters the grid", async () => {
  const bars = [{ label: "Borel", count: 1, filters: [{ column: 1, test: "equals" as const, value: "Borel" }] }];
  const range = { min: "Acme", max: "Borel", isHistogram: false, isDistinctEstimated: false };
  backend.on({ profile_column: () => ({ rows: 2, nulls: 0, distinct: 2, bars, ...range }) });
  await focusGrid();
  await user.keyboard("{Home}{ArrowRight}{Alt>}{Enter}{/Alt}");
  await click("option", "Borel 1 50%");
  await expectRows("1 2 Borel 20.00 b");
});

test("a paste passes over a hidden column", async () => {
  const grid = await focusGrid();
  await user.keyboard("{Home}{ArrowRight}{Shift>}{F10}{/Shift}");
  await click("menuitem", "Hide customer");
  await expectRows("1 1 10.00 a", "2 2 20.00 b");
  await waitFor(() => expect(grid).toHaveFocus());
  await user.keyboard("{Home}");
  await user.paste("1\t5");
  await expectRows("~ 1 5.00 a", "2 2 20.00 b");
});
