// What there is to say about a branch or a tag: how far it is from main, and when it expires.
import type { BranchInfo, History, TagInfo, Version } from "../../backend/model";
import { MAIN } from "../../backend/versions";
import { formatCount, formatMoment, plural } from "../../kit/format";

export function tagVersion({ branch, name }: TagInfo): Version {
  return { kind: "tag", branch, tag: name };
}

export function tagOf({ tags }: History, version: Version): TagInfo | undefined {
  return tags.find(({ branch, name }) => version.kind === "tag" && branch === version.branch && name === version.tag);
}

export function branchOf({ branches }: History, version: Version): BranchInfo | undefined {
  return branches.find(({ name }) => version.kind === "branch" && name === version.branch);
}

export function describeDistance({ head, ahead, behind }: BranchInfo): string {
  if (head === null) return "No commits";
  const parts = [ahead > 0 && `${formatCount(ahead)} ahead`, behind > 0 && `${formatCount(behind)} behind`];
  return parts.filter(Boolean).join(", ") || "Level with main";
}

export function describeExpiry(expiresMillis: number | null, now = Date.now()): string {
  if (expiresMillis === null) return "Kept for good";
  const moment = formatMoment(expiresMillis);
  if (expiresMillis <= now) return `Due to go since ${moment}`;
  const minutes = Math.ceil((expiresMillis - now) / 60_000);
  const hours = Math.round(minutes / 60);
  const left =
    hours >= 48 ? plural(Math.round(hours / 24), "day") : minutes >= 60 ? plural(hours, "hour") : `${minutes} min`;
  return `Expires in ${left}, on ${moment}`;
}

export function describeRef(history: History, version: Version): string | undefined {
  const [tag, branch] = [tagOf(history, version), branchOf(history, version)];
  if (tag) return describeExpiry(tag.expiresMillis);
  return branch && branch.name !== MAIN ? describeDistance(branch) : undefined;
}
