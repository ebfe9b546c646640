// Creates, renames and deletes tags, each after saying what that will do.
import { call } from "../../backend/call";
import type { TableId, TagId, TagInfo, Version } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { describeVersion, headOf, tableName, versionKey } from "../../backend/versions";
import { ask } from "../../kit/ask";
import { announce } from "../workspace/announcements";
import { tagVersion } from "./facts";
import { moveView } from "./moveView";

export function tagId(table: TableId, { branch, name }: TagInfo): TagId {
  return { table, branch, tag: name };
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

export function renameTag(table: TableId, tag: TagInfo): void {
  void ask({
    title: `Rename tag ${tag.name}`,
    explanation: `It stays on #${tag.snapshotId}. Jobs and queries that use the old name will no longer find it.`,
    input: { label: "Tag name", initial: tag.name },
    verb: "Rename tag",
    act: async (to, options) => {
      if (to === tag.name) return;
      await call("manage", { kind: "renameTag", tag: tagId(table, tag), to }, options);
      leaveTag(table, tag, tagVersion({ ...tag, name: to }));
      await refresh(table);
      announce(`Renamed tag ${tag.name} to ${to}`);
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
      await call("delete_tag", tagId(table, tag), options);
      leaveTag(table, tag, headOf(tag.branch));
      await refresh(table);
      announce(`Deleted tag ${tag.name}`);
    },
  });
}

function leaveTag(table: TableId, tag: TagInfo, next: Version): void {
  moveView(table, (inView) => (versionKey(inView) === versionKey(tagVersion(tag)) ? next : inView));
}
