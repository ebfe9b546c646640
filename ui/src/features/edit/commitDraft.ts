// Takes a draft to its commit: checks its values, settles conflicts, stages it and has it reviewed.
import { call } from "../../backend/call";
import type { EditRows, WriteOptions } from "../../backend/model";
import { refresh } from "../../backend/queries";
import type { Task } from "../../backend/tasks";
import { settle } from "../review/ReviewPanel";
import { stage } from "../review/stage";
import { announce } from "../workspace/announcements";
import type { Problems } from "./Checker";
import { askAboutConflicts } from "./ConflictDialog";
import { conflictOf, settled } from "./conflicts";
import { draftOf, keptDrafts, moveBranchDraft, recordEdits, updateDraft } from "./drafts";
import type { EditedTable } from "./EditedTable";

interface Steps {
  run: Task["run"];
  checkDraft: () => Promise<Problems>;
  showProblems: (problems: Problems) => void;
}

/** The draft stays as it is unless it was committed. */
export async function commitDraft(table: EditedTable, steps: Steps): Promise<void> {
  const { of } = table;
  const { phase } = draftOf(of);
  updateDraft(of, { phase: "staging" });
  try {
    if (!(await clearTheWay(table, steps))) return;
    const outcome = await steps.run("Working out the changes", (options) =>
      stage((write) => call("edit_rows", requestFor(table, write), options)),
    );
    if (!outcome) return;
    updateDraft(of, { phase: "review" });
    // The status bar tells of a failure to save, and a commit is then the best way to keep the edits.
    await keptDrafts.flush().catch(() => undefined);
    const end = await settle(outcome, "Review your edits");
    if (end.kind === "written") moveBranchDraft(of, null);
    else announce("Nothing was committed. Your edits are still in the grid.");
  } finally {
    updateDraft(of, { phase: draftOf(of).edits.length > 0 ? phase : "editing" });
  }
}

function requestFor({ of }: EditedTable, write: WriteOptions): EditRows {
  const { columns, edits } = draftOf(of);
  return { of, columns, write, edits: edits.map(({ before, after }) => ({ before, after })) };
}

/** Resolves to whether there are edits left, with nothing against them. */
async function clearTheWay(table: EditedTable, { run, checkDraft, showProblems }: Steps): Promise<boolean> {
  const { of, key, names } = table;
  for (;;) {
    const found = await run("Checking your edits", async (options) => {
      const problems = await checkDraft();
      if (problems.size > 0) return void showProblems(problems);
      const { edits } = draftOf(of);
      if (edits.length === 0) return void announce("No edits are left to commit.");
      const stale = await call("find_stale_edits", requestFor(table, { mode: "dryRun", message: null }), options);
      return { edits, conflicts: stale.map((each) => conflictOf(each, edits, key)) };
    });
    if (!found?.conflicts.length) return found !== undefined;
    void refresh(of.table);
    const choices = await askAboutConflicts(table, found.conflicts);
    if (!choices) return false;
    recordEdits(of, names, settled(found.edits, found.conflicts, choices));
  }
}
