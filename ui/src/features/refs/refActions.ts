// What can be done with a branch or a tag, on the graph and in the list alike.
import { Download, Eye, GitBranchPlus, GitMerge, MoveRight, Pencil, RotateCcw, Tag, Timer, Trash } from "lucide-react";
import type { BranchInfo, History, TagInfo, Version } from "../../backend/model";
import { headOf, MAIN } from "../../backend/versions";
import type { Action } from "../../kit/Menu";
import { exportVersion } from "../export/exportVersion";
import { promote, restore } from "../review/proposals";
import { updateTab, type TableTab } from "../workspace/tabs";
import { createBranch, dropBranch, renameBranch } from "./actions";
import { branchOf, tagOf, tagVersion } from "./facts";
import { moveTag, setRetention } from "./TagDialogs";
import { createTag, deleteTag, renameTag } from "./tags";

export function refActions(tab: TableTab, history: History, version: Version): Action[] {
  const { table } = tab;
  const [branch, tag] = [branchOf(history, version), tagOf(history, version)];
  return [
    { label: "View data", icon: Eye, run: () => updateTab(tab, { version, page: "data" }) },
    { label: "New branch from here…", icon: GitBranchPlus, run: () => createBranch(table, version) },
    { label: "Export…", icon: Download, run: () => exportVersion(table, version) },
    ...(branch ? branchActions(tab, branch) : []),
    ...(tag ? tagActions(tab, history, tag) : []),
  ];
}

function branchActions({ table, version: inView }: TableTab, branch: BranchInfo): Action[] {
  const { name, head } = branch;
  const actions: Action[] = [
    { label: "New tag here…", icon: Tag, isDisabled: head === null, run: () => createTag(table, headOf(name)) },
  ];
  if (inView.kind === "branch" && inView.branch !== name && inView.branch !== MAIN) {
    const run = (): void => promote(table, name, inView.branch);
    actions.push({ label: `Bring its changes into ${inView.branch}…`, icon: GitMerge, run });
  }
  if (name === MAIN) return actions;
  return [
    ...actions,
    { label: "Promote to main…", icon: GitMerge, startsGroup: true, run: () => promote(table, name, MAIN) },
    { label: "Update from main…", icon: GitMerge, run: () => promote(table, MAIN, name) },
    { label: "Rename branch…", icon: Pencil, startsGroup: true, run: () => renameBranch(table, name) },
    { label: "Drop branch…", icon: Trash, isDangerous: true, run: () => dropBranch(table, branch) },
  ];
}

function tagActions({ table, version: inView }: TableTab, history: History, tag: TagInfo): Action[] {
  return [
    {
      label: `Restore ${inView.branch} to this tag…`,
      icon: RotateCcw,
      run: () => restore(table, inView.branch, tagVersion(tag)),
    },
    { label: "Move tag…", icon: MoveRight, startsGroup: true, run: () => moveTag(table, history, tag) },
    { label: "Set retention…", icon: Timer, run: () => setRetention(table, tag) },
    { label: "Rename tag…", icon: Pencil, run: () => renameTag(table, tag) },
    { label: "Delete tag…", icon: Trash, isDangerous: true, run: () => deleteTag(table, tag) },
  ];
}
