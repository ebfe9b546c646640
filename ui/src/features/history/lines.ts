// Finds commits in a history: by branch, by snapshot id and by what the user types.
import type { Commit, History, TableId } from "../../backend/model";
import type { UseQueryResult } from "@tanstack/react-query";
import { HISTORY_STEP, useHistory } from "../../backend/queries";
import { wordsOf } from "../../kit/matching";

const EVERY_COMMIT = 2 ** 31;

/** The latest commits or, if there are older ones and `needsAll` says so, all of them. */
export function useHistoryFor(
  table: TableId,
  needsAll: (latest: History) => boolean,
  depth = HISTORY_STEP,
): UseQueryResult<History> {
  const latest = useHistory(table, depth).data;
  return useHistory(table, latest?.hasMore && needsAll(latest) ? EVERY_COMMIT : depth);
}

/** A branch's head and what led up to it, newest first, without what merges took in. */
export function lineOf({ commits, branches }: History, branch: string): Commit[] {
  const line: Commit[] = [];
  let next = branches.find(({ name }) => name === branch)?.head;
  // Every commit comes before its parents.
  for (const commit of commits) {
    if (commit.key !== next) continue;
    line.push(commit);
    next = commit.parents[0];
  }
  return line;
}

/** The branch's newest commit that is no compaction, as that says more about it. */
export function latestChange(history: History, branch: string): Commit | undefined {
  const line = lineOf(history, branch);
  return line.find(({ kind }) => kind !== "compact") ?? line[0];
}

/** Every word has to be in the message, author, summary, branch or tags. `#12` is that snapshot id alone. */
export function searchCommits({ commits, tags }: History, text: string): Commit[] {
  const words = wordsOf(text);
  const tagNames = new Map<string, string>();
  for (const { commit, name } of tags) tagNames.set(commit, `${tagNames.get(commit) ?? ""} ${name}`);
  const matches = ({ key, snapshotId, message, author, summary, branch }: Commit): boolean => {
    const facts = [message, author, summary, branch, tagNames.get(key)].join("\n").toLowerCase();
    return words.every((word) => word === `#${snapshotId}` || word === `${snapshotId}` || facts.includes(word));
  };
  return commits.filter(matches);
}
