// Creates, renames and drops branches, each after saying what that will do.
import { call } from "../../backend/call";
import type { BranchInfo, TableId, Version } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { describeVersion, headOf, MAIN, tableName } from "../../backend/versions";
import { ask } from "../../kit/ask";
import { plural } from "../../kit/format";
import { moveBranchDraft, pendingEditCount } from "../edit/drafts";
import { announce } from "../workspace/announcements";
import { openTable } from "../workspace/tabs";
import { moveView } from "./moveView";

/** Switches the table's tab to the new branch, unless `onCreated` does something else with it. */
export function createBranch(
  table: TableId,
  from: Version,
  onCreated = (version: Version): void => openTable(table, { version }),
): void {
  void ask({
    title: "New branch",
    explanation: `A branch is your own line of changes to ${tableName(table)}. It starts from ${describeVersion(from)} and copies no data. Main stays as it is until you promote the branch.`,
    input: { label: "Branch name", placeholder: "fix-prices" },
    verb: "Create branch",
    act: async (name, options) => {
      await call("create_branch", { table, name, from }, options);
      await refresh(table);
      onCreated(headOf(name));
      announce(`Created branch ${name} and switched to it`);
    },
  });
}

export function renameBranch(table: TableId, branch: string): void {
  void ask({
    title: `Rename branch ${branch}`,
    explanation: "Its commits and tags stay with it. Jobs and queries that use the old name will no longer find it.",
    input: { label: "Branch name", initial: branch },
    verb: "Rename branch",
    act: async (to, options) => {
      if (to === branch) return;
      await call("manage", { kind: "renameBranch", branch: { table, branch }, to }, options);
      moveBranchDraft({ table, branch }, to);
      moveView(table, (inView) => (inView.branch === branch ? { ...inView, branch: to } : inView));
      await refresh(table);
      announce(`Renamed branch ${branch} to ${to}`);
    },
  });
}

export function dropBranch(table: TableId, { name, ahead }: BranchInfo): void {
  const unsaved = pendingEditCount(table, name);
  const commits =
    ahead > 0
      ? `It has ${plural(ahead, "commit")} that main lacks. Main stays as it is, and Activity can bring the branch back.`
      : "Main already has all of its commits, and stays as it is.";
  void ask({
    title: `Drop branch ${name}`,
    explanation:
      unsaved > 0 ? `${commits} Your unsaved edits to ${plural(unsaved, "row")} there go for good.` : commits,
    verb: "Drop branch",
    isDangerous: true,
    act: async (_, options) => {
      await call("drop_branch", { table, branch: name }, options);
      moveBranchDraft({ table, branch: name }, null);
      moveView(table, (inView) => (inView.branch === name ? headOf(MAIN) : inView));
      await refresh(table);
      announce(`Dropped branch ${name}`);
    },
  });
}
