// The import sheet: from a drop or the dialog, through its choices, to the review.
import { emit } from "@tauri-apps/api/event";
import { act, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import { Failure } from "../src/backend/call";
import { headOf } from "../src/backend/versions";
import { DETECT_ALL } from "../src/features/import/usePlan";
import { INSPECTION, ORDERS } from "./fixtures";
import { backend, choose, click, findDialog, showOrders, showPage } from "./page";

const FILE = "/inbox/june.csv";

async function openSheet(): Promise<HTMLElement> {
  backend.picked = [FILE];
  showPage();
  await screen.findByRole("tree");
  await click("button", /^Import a file/);
  return findDialog("Import june.csv");
}

async function submit(): Promise<void> {
  await waitFor(() => expect(screen.getByRole("button", { name: "Review import" })).toBeEnabled());
  await click("button", "Review import");
}

test("a file becomes a new table with the chosen key and types, after a review", async () => {
  backend.on({ import: () => backend.staged() });
  await openSheet();
  await choose(/Separator/, "Semicolon");
  await click("button", "Type of order_id: BIGINT");
  await click("menuitem", "STRING");
  await choose(/Key/, "order_id");
  await submit();
  await click("button", "Commit to main", await findDialog("Review the import of june.csv"));

  expect(await screen.findByRole("tab", { name: "june" })).toBeVisible();
  const read = { delimiter: ";", types: { order_id: "STRING" } };
  expect(backend.requests("inspect_files").at(-1)).toMatchObject({ read });
  expect(backend.requests("import")).toMatchObject([
    {
      paths: [FILE],
      read,
      key: ["order_id"],
      target: { table: { ...ORDERS, table: "june" } },
      write: { mode: "review" },
    },
  ]);
});

test("a file dropped on a table goes to the branch in view, once even if the drop is reported twice", async () => {
  backend.on({ import: () => backend.staged() });
  showOrders({ version: headOf("fix") });
  const grid = await screen.findByRole("grid");
  document.elementFromPoint = () => grid;
  for (const event of ["enter", "drop", "drop"])
    await act(() => emit(`tauri://drag-${event}`, { paths: [FILE], position: { x: 1, y: 1 } }));
  expect(screen.getAllByRole("dialog", { hidden: true })).toHaveLength(1);
  await screen.findByText(/updates those with the same order_id/);
  await click("radio", "Upsert");
  await submit();
  expect(backend.requests("import")).toMatchObject([
    { mode: "upsert", key: [], target: { table: ORDERS, branch: "fix" } },
  ]);
});

test("a question has to be answered before the import can go ahead", async () => {
  const questions = [{ about: "dateOrder", column: "day", line: 2, example: "03/04/2026" } as const];
  backend.on({
    inspect_files: ({ read }) => ({ ...INSPECTION, questions: read.dateOrder ? [] : questions }),
    import: () => backend.staged(),
  });
  const sheet = await openSheet();
  expect(await within(sheet).findByRole("alert")).toHaveTextContent("03/04/2026");
  expect(screen.getByRole("button", { name: "Review import" })).toBeDisabled();
  await click("button", "Day first");
  await submit();
  expect(backend.requests("import")[0]?.read.dateOrder).toBe("dmy");
});

test("a new table cannot take the name of one that exists", async () => {
  backend.on({ inspect_files: () => ({ ...INSPECTION, suggestedName: "orders" }) });
  await openSheet();
  expect(await screen.findByText(/That table exists/)).toBeVisible();
  expect(screen.getByRole("button", { name: "Review import" })).toBeDisabled();
  await click("radio", "Existing table");
  await waitFor(() =>
    expect(backend.requests("inspect_files").at(-1)?.target).toEqual({ table: ORDERS, branch: "main" }),
  );
});

test("a type that does not fit is named, and can be taken back", async () => {
  const failure = new Failure({ kind: "invalid", message: "Line 2, column customer: 'Customer 0' is not an INT." });
  backend.on({ inspect_files: ({ read }) => (read.types.customer ? Promise.reject(failure) : INSPECTION) });
  await openSheet();
  await click("button", "Type of customer: STRING");
  await click("menuitem", "INT");
  expect(await screen.findByRole("alert")).toHaveTextContent("is not an INT");
  expect(screen.getByRole("button", { name: "Review import" })).toBeDisabled();
  await click("button", "Type of customer: INT");
  await click("menuitem", "As detected");
  await waitFor(() => expect(screen.getByRole("button", { name: "Review import" })).toBeEnabled());
});

test("the choices of the last file with these columns are made already", async () => {
  const target = { table: ORDERS, branch: "fix" };
  const remembered = {
    target,
    mode: "upsert",
    read: { ...DETECT_ALL, dateOrder: "dmy" },
    extraColumns: "skip",
  } as const;
  backend.on({ inspect_files: () => ({ ...INSPECTION, remembered }), import: () => backend.staged() });
  await openSheet();
  await screen.findByText(/those of the last file/);
  await submit();
  expect(backend.requests("import")).toMatchObject([remembered]);
});

test("typing is not taken for a commit when the review of a background import opens", async () => {
  let finish;
  backend.on({ import: () => new Promise((resolve) => (finish = () => resolve(backend.staged()))) });
  await openSheet();
  await submit();
  await click("button", "Run in background");
  finish();
  await screen.findByRole("button", { name: /^Commit to main/ });
  await userEvent.keyboard("select 1{Enter}");
  expect(backend.requests("commit_review")).toEqual([]);
});

test("an import shows its progress, and cancelling returns to the sheet", async () => {
  backend.on({
    import: (_, job) => {
      job.report({ step: "Writing rows", fraction: 0.62 });
      return job.untilCancelled();
    },
  });
  const sheet = await openSheet();
  await submit();
  expect(await within(sheet).findByRole("progressbar")).toHaveTextContent(/Writing rows.*62%/);
  await click("button", "Cancel import");
  expect(await within(sheet).findByRole("note")).toHaveTextContent("Cancelled. Nothing was changed.");
  expect(screen.getByRole("button", { name: "Review import" })).toBeEnabled();
});
