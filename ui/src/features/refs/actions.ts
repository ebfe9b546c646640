// Creates and drops branches and tags, each after saying what that will do.
import { call } from "../../backend/call";
import type { BranchInfo, TableId, TagInfo, Version } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { describeVersion, headOf, MAIN, tableName, versionKey } from "../../backend/versions";
import { ask } from "../../kit/ask";
import { plural } from "../../kit/format";
import { announce } from "../workspace/announcements";
import { openTable, versionInView } from "../workspace/tabs";

export function tagVersion({ branch, name }: TagInfo): Version {
  return { kind: "tag", branch, tag: name };
}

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

export function createTag(table: TableId, from: Version): void {
  void ask({
    title: "New tag",
    explanation: `A tag names ${tableName(table)} as it is at ${describeVersion(from)}, and keeps that version from expiring.`,
    input: { label: "Tag name", placeholder: "end-of-april" },
    verb: "Create tag",
    act: async (name, options) => {
      await call("create_tag", { table, name, from }, options);
      await refresh(table);
      announce(`Created tag ${name}`);
    },
  });
}

export function dropBranch(table: TableId, { name, ahead }: BranchInfo): void {
  void ask({
    title: `Drop branch ${name}`,
    explanation:
      ahead > 0
        ? `It has ${plural(ahead, "commit")} that main lacks, which will be lost. Main stays as it is.`
        : "Main already has all of its commits, and stays as it is.",
    verb: "Drop branch",
    isDangerous: true,
    act: async (_, options) => {
      await call("drop_branch", { table, branch: name }, options);
      if (versionInView(table).branch === name) openTable(table, { version: headOf(MAIN) });
      await refresh(table);
      announce(`Dropped branch ${name}`);
    },
  });
}

export function deleteTag(table: TableId, tag: TagInfo): void {
  void ask({
    title: `Delete tag ${tag.name}`,
    explanation: `No rows change. Snapshot #${tag.snapshotId} loses this name, and the tag no longer keeps it from expiring.`,
    verb: "Delete tag",
    isDangerous: true,
    act: async (_, options) => {
      await call("delete_tag", { table, branch: tag.branch, tag: tag.name }, options);
      const isInView = versionKey(versionInView(table)) === versionKey(tagVersion(tag));
      if (isInView) openTable(table, { version: headOf(tag.branch) });
      await refresh(table);
      announce(`Deleted tag ${tag.name}`);
    },
  });
}
