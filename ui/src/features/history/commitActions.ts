// What can be done from a commit.
import { Download, Eye, GitBranchPlus, RotateCcw, Tag, Undo2 } from "lucide-react";
import type { Commit, History } from "../../backend/model";
import type { Action } from "../../kit/Menu";
import { exportVersion } from "../export/exportVersion";
import { createBranch } from "../refs/actions";
import { createTag } from "../refs/tags";
import { restore, revert } from "../review/proposals";
import { updateTab, type TableTab } from "../workspace/tabs";
import { lineOf } from "./lines";

type Verb = "view" | "branch" | "tag" | "export" | "restore" | "revert";

export function commitActions(tab: TableTab, history: History, commit: Commit): Record<Verb, Action> {
  const { table } = tab;
  const { version } = commit;
  const inView = tab.version.branch;
  // A commit from before a fork belongs to both branches, and the user means the one in view.
  const revertOn = lineOf(history, inView).includes(commit) ? inView : commit.branch;
  return {
    view: { label: "View data", icon: Eye, run: () => updateTab(tab, { version, page: "data" }) },
    branch: { label: "New branch from here…", icon: GitBranchPlus, run: () => createBranch(table, version) },
    tag: { label: "New tag here…", icon: Tag, run: () => createTag(table, version) },
    export: { label: "Export this version…", icon: Download, run: () => exportVersion(table, version) },
    restore: {
      label: `Restore ${inView} to this version…`,
      icon: RotateCcw,
      startsGroup: true,
      run: () => restore(table, inView, version),
    },
    revert: {
      label: `Revert this commit on ${revertOn}…`,
      icon: Undo2,
      isDisabled: commit.kind === "compact" || commit.kind === "analyze" || commit.followsGap,
      run: () => revert(table, revertOn, commit.snapshotId),
    },
  };
}
