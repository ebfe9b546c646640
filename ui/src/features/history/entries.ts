// Turns a table's history into the rows of its graph: commits, folded compactions and expired gaps.
import type { Commit, History, Version } from "../../backend/model";
import { headOf } from "../../backend/versions";
import { plural } from "../../kit/format";
import { tagVersion } from "../refs/facts";

export interface Entry {
  key: string;
  kind: "commit" | "compactions" | "gap";
  branch: string;
  /** Keys of entries further down. */
  parents: string[];
  /** The commit, the newest of a fold, or the one that follows a gap. */
  commit: Commit;
  /** How many commits it stands for. */
  count: number;
  labels: Version[];
}

export function commitTitle(commit: Commit): string {
  return commit.message ?? (commit.kind === "compact" ? "Compaction" : commit.summary);
}

export function entryTitle({ kind, count, commit }: Entry): string {
  if (kind === "gap") return "Earlier commits have expired";
  return kind === "compactions" ? plural(count, "compaction") : commitTitle(commit);
}

export function isGapKey(key: unknown): boolean {
  return typeof key === "string" && key.startsWith("gap:");
}

/** The branches and tags that point at each commit, by its key. */
export function labelsOf({ branches, tags }: History): Map<string | null, Version[]> {
  const labels = new Map<string | null, Version[]>();
  const label = (key: string | null, version: Version): unknown =>
    labels.set(key, [...(labels.get(key) ?? []), version]);
  branches.forEach(({ head, name }) => label(head, headOf(name)));
  tags.forEach((tag) => label(tag.commit, tagVersion(tag)));
  return labels;
}

/** Without lines between them, which would skip what lies between. */
export function matchingEntries(history: History, commits: Commit[]): Entry[] {
  const labels = labelsOf(history);
  return commits.map((commit) => {
    const { key, branch } = commit;
    return { key, kind: "commit", branch, parents: [], commit, count: 1, labels: labels.get(key) ?? [] };
  });
}

/** `unfolded` holds the keys of the folds that the user has opened. */
export function entriesOf(history: History, unfolded: ReadonlySet<string>): Entry[] {
  const { commits } = history;
  const byKey = new Map(commits.map((commit) => [commit.key, commit]));
  const labels = labelsOf(history);
  const childCounts = new Map<string, number>();
  for (const parent of commits.flatMap(({ parents }) => parents))
    childCounts.set(parent, (childCounts.get(parent) ?? 0) + 1);

  /** A compaction hides inside the next one unless something else points at it. */
  function foldsInto(child: Commit): Commit | undefined {
    const parent = byKey.get(child.parents[0] ?? "");
    const canFold = child.kind === "compact" && !child.followsGap && parent?.kind === "compact";
    return canFold && childCounts.get(parent.key) === 1 && !labels.has(parent.key) ? parent : undefined;
  }

  const entries: Entry[] = [];
  const folded = new Set<Commit>();
  const shownAlone = new Set<Commit>();
  for (const commit of commits) {
    if (folded.has(commit)) continue;
    let run = [commit];
    if (!shownAlone.has(commit)) for (let next = foldsInto(commit); next; next = foldsInto(next)) run.push(next);
    const isUnfolded = unfolded.has(commit.key);
    run.forEach((member) => (isUnfolded ? shownAlone : folded).add(member));
    if (isUnfolded) run = [commit];

    const oldest = run.at(-1)!;
    const listed = (keys: string[]): string[] => keys.filter((key) => byKey.has(key));
    const [first, merged] = [listed(oldest.parents.slice(0, 1)), listed(oldest.parents.slice(1))];
    const gapKey = `gap:${oldest.key}`;
    const { branch } = commit;
    entries.push({
      key: commit.key,
      kind: run.length > 1 ? "compactions" : "commit",
      branch,
      parents: [...(oldest.followsGap ? [gapKey] : first), ...merged],
      commit,
      count: run.length,
      labels: labels.get(commit.key) ?? [],
    });
    if (oldest.followsGap)
      entries.push({ key: gapKey, kind: "gap", branch, parents: first, commit: oldest, count: 0, labels: [] });
  }
  return entries;
}

/** What a commit is compared with: null for the empty table, undefined where that has expired. */
export function versionBefore(commit: Commit, commits: Commit[]): Version | null | undefined {
  const parent = commits.find(({ key }) => key === commit.parents[0]);
  if (parent) return parent.version;
  if (commit.followsGap) return undefined;
  return commit.parents.length === 0 ? null : { kind: "snapshot", branch: commit.branch, id: commit.snapshotId - 1 };
}
