// Promoting a branch: the choice of method, and conflicts.
import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";
import { Failure } from "../src/backend/call";
import type { MergeChoices, Outcome } from "../src/backend/model";
import { headOf } from "../src/backend/versions";
import { readConflicts } from "../src/features/review/choices";
import { backend, click, showOrders, user } from "./page";

const COLUMNS = ["key", "column", "base", "source", "target"];
const CONFLICTS = [
  ["id=1", "amount", "99.90", "89.90", "95.00"],
  ["id=1", "note", null, "", "rush"],
  ["id=2", null, "Borel", null, "Borel SA"],
];

const conflicts = (rows = CONFLICTS): Outcome => ({ kind: "conflicts", rows: backend.rowsOf(COLUMNS, rows) });
const lastMethod = (): unknown => backend.requests("promote").at(-1)?.method;

async function promoteAfterMainMoved(merge: (choices: MergeChoices) => Outcome): Promise<void> {
  backend.on({
    promote: ({ method }) => {
      if (method.kind === "fastForward") throw new Failure({ kind: "conflict", message: "main has moved." });
      return method.kind === "merge" ? merge(method.choices) : backend.staged({ id: 9 });
    },
  });
  showOrders({ version: headOf("fix") });
  await click("button", "Promote to main…");
}

async function keep(side: string, group: string): Promise<void> {
  await click("radio", side, await screen.findByRole("radiogroup", { name: group }));
}

test("where a fast-forward is refused, the rows of a merge are shown, and another method discards them", async () => {
  await promoteAfterMainMoved(() => backend.staged());
  await screen.findByRole("grid", { name: "Changed rows" });
  expect(screen.getByRole("radio", { name: "Merge" })).toBeChecked();
  expect(screen.getByRole("radio", { name: "Fast-forward" })).toBeDisabled();
  expect(screen.getByRole("dialog")).toHaveTextContent("main has moved.");

  await click("radio", "Replace");
  await click("button", "Commit to main");
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
  expect(backend.requests("discard_review")).toEqual([{ id: 1 }]);
  expect(backend.requests("commit_review")).toMatchObject([{ id: 9 }]);
});

test("conflicts are settled for a row or a cell, and the merge waits for the last", async () => {
  await promoteAfterMainMoved(({ cells }) => (cells.length > 0 ? backend.staged() : conflicts()));
  await keep("fix", "Keep for every cell of id=1");
  await keep("main", "Keep for id=1, note");
  expect(screen.getByRole("button", { name: "Review merge" })).toBeDisabled();
  await keep("main", "Keep for id=2, whole row");
  await click("button", "Review merge");
  await click("button", "Back to conflicts");
  const note = await screen.findByRole("radiogroup", { name: "Keep for id=1, note" });
  expect(within(note).getByRole("radio", { name: "main" })).toBeChecked();
  expect(lastMethod()).toMatchObject({
    choices: {
      all: null,
      cells: [
        { key: "id=1", column: "amount", side: "source" },
        { key: "id=1", column: "note", side: "target" },
        { key: "id=2", column: null, side: "target" },
      ],
    },
  });
});

test("a conflict that arises while committing needs its own choice, and earlier choices are kept", async () => {
  await promoteAfterMainMoved(({ cells }) => (cells.length > 0 ? backend.staged() : conflicts(CONFLICTS.slice(0, 1))));
  backend.on({ commit_review: () => conflicts(CONFLICTS.slice(2)) });
  await keep("fix", "Keep for id=1, amount");
  await click("button", "Review merge");
  await click("button", "Commit to main");
  expect(await screen.findByRole("button", { name: "Review merge" })).toBeDisabled();
  await keep("main", "Keep for id=2, whole row");
  await click("button", "Review merge");
  await screen.findByRole("button", { name: "Commit to main" });
  expect(lastMethod()).toMatchObject({ choices: { cells: [{ key: "id=1" }, { key: "id=2" }] } });
});

test("what is staged after the dialog has closed is discarded", async () => {
  let answer: (outcome: Outcome) => void = () => undefined;
  backend.on({ promote: () => new Promise((resolve) => (answer = resolve)) });
  showOrders({ version: headOf("fix") });
  await click("button", "Promote to main…");
  await waitFor(() => expect(backend.requests("promote")).toHaveLength(1));
  await user.keyboard("{Escape}");
  answer(backend.staged({ id: 4 }));
  await waitFor(() => expect(backend.requests("discard_review")).toEqual([{ id: 4 }]));
});

test("a page of conflicts never ends inside a row", async () => {
  const rows = Array.from({ length: 390 }, (_, index) => [`id=${Math.floor(index / 130)}`, `c${index}`, "", "a", "b"]);
  const page = await readConflicts(backend.rowsOf(COLUMNS, rows), 130);
  expect([page.end, page.rows.map(({ length }) => length)]).toEqual([260, [130]]);
});
