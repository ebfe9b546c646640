// One commit: who made it and why, the rows that it changed, and what can be done from it.
import { ClockFading, Eye, GitBranchPlus, RotateCcw, Tag, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Commit, DiffVersions, History } from "../../backend/model";
import { useDiff } from "../../backend/queries";
import { Button } from "../../kit/Button";
import { formatMoment } from "../../kit/format";
import { ActionMenu, type Action } from "../../kit/Menu";
import { Empty, Loaded, Note } from "../../kit/states";
import { createBranch, createTag } from "../refs/actions";
import { DiffView } from "../review/DiffView";
import { restore, revert } from "../review/proposals";
import { updateTab, type TableTab } from "../workspace/tabs";
import { commitTitle, versionBefore } from "./entries";

export function CommitDetail({ tab, history, commit }: { tab: TableTab; history: History; commit: Commit }): ReactNode {
  const { table, version: inView } = tab;
  const { version } = commit;
  const before = versionBefore(commit, history.commits);
  const actions: Action[] = [
    { label: "New branch from here…", icon: GitBranchPlus, run: () => createBranch(table, version) },
    { label: "New tag here…", icon: Tag, run: () => createTag(table, version) },
    {
      label: `Restore ${inView.branch} to this version…`,
      icon: RotateCcw,
      run: () => restore(table, inView.branch, version),
    },
    {
      label: `Revert this commit on ${commit.branch}…`,
      icon: Undo2,
      isDisabled: commit.kind === "compact" || commit.followsGap,
      run: () => revert(table, commit.branch, commit.snapshotId),
    },
  ];
  const facts = [`#${commit.snapshotId} on ${commit.branch}`, commit.author, formatMoment(commit.timeMillis)];

  return (
    <section className="pane" aria-label="Selected commit">
      <header className="commit-header">
        <div className="selectable">
          <h2>{commitTitle(commit)}</h2>
          <p className="muted">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <Button icon={Eye} onPress={() => updateTab(tab, { version, page: "data" })}>
          View data
        </Button>
        <ActionMenu label="More for this commit" actions={actions} />
      </header>
      {before && commit.followsGap && (
        <div className="inset">
          <Note>The commits just before this one have expired, so the rows below include their changes.</Note>
        </div>
      )}
      {before === undefined ? (
        <Empty icon={ClockFading} title="Nothing to compare with">
          The commit before this one has expired. You can still view this version’s data.
        </Empty>
      ) : (
        <CommitDiff table={table} from={before} to={version} />
      )}
    </section>
  );
}

function CommitDiff(request: DiffVersions): ReactNode {
  return (
    <Loaded query={useDiff(request)} label="Comparing rows…">
      {(diff) => <DiffView diff={diff} table={request.table} version={request.to} />}
    </Loaded>
  );
}
