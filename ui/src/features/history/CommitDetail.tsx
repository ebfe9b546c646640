// One commit: who made it and why, the rows that it changed, and what can be done from it.
import { ChevronDown, ClockFading, GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import { Button as AriaButton } from "react-aria-components";
import type { Commit, DiffVersions, History, Version } from "../../backend/model";
import { useDiff } from "../../backend/queries";
import { describeVersion, versionKey, versionName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { formatMoment } from "../../kit/format";
import { ActionMenu, type Action } from "../../kit/Menu";
import { Empty, Loaded, Note } from "../../kit/states";
import { VersionIcon, versionTone } from "../../kit/VersionBadge";
import { describeRef } from "../refs/facts";
import { refActions } from "../refs/refActions";
import { DiffView } from "../review/DiffView";
import type { TableTab } from "../workspace/tabs";
import { commitActions } from "./commitActions";
import { commitTitle, labelsOf, versionBefore } from "./entries";
import "./history.css";

interface Props {
  tab: TableTab;
  history: History;
  commit: Commit;
  onCompare?: () => void;
}

export function CommitDetail({ tab, history, commit, onCompare }: Props): ReactNode {
  const before = versionBefore(commit, history.commits);
  const actions = commitActions(tab, history, commit);
  const labels = labelsOf(history).get(commit.key) ?? [];

  return (
    <section className="pane" aria-label="Selected commit">
      <header className="commit-header">
        <div className="row wrapping">
          <div className="commit-title selectable">
            <h2>{commitTitle(commit)}</h2>
            <p className="muted">{commitFacts(commit)}</p>
          </div>
          {labels.map((version) => (
            <RefMenu key={versionKey(version)} tab={tab} history={history} version={version} />
          ))}
        </div>
        <div className="row wrapping">
          <ActionButton action={actions.view}>View data</ActionButton>
          <ActionButton action={actions.revert}>Revert…</ActionButton>
          <ActionButton action={actions.restore}>Restore…</ActionButton>
          {onCompare && (
            <Button icon={GitCompareArrows} onPress={onCompare}>
              Compare…
            </Button>
          )}
          <ActionMenu label="More for this commit" actions={Object.values(actions)} />
        </div>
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
        <VersionDiff table={tab.table} from={before} to={commit.version} />
      )}
    </section>
  );
}

export function commitFacts({ snapshotId, branch, author, timeMillis }: Commit): string {
  return [`#${snapshotId} on ${branch}`, author, formatMoment(timeMillis)].filter(Boolean).join(" · ");
}

function ActionButton({ action, children }: { action: Action; children: string }): ReactNode {
  return (
    <span title={action.label}>
      <Button icon={action.icon} isDisabled={action.isDisabled} onPress={action.run}>
        {children}
      </Button>
    </span>
  );
}

function RefMenu({ tab, history, version }: { tab: TableTab; history: History; version: Version }): ReactNode {
  const label = `Actions for ${describeVersion(version)}`;
  return (
    <span title={describeRef(history, version)}>
      <ActionMenu label={label} actions={refActions(tab, history, version)}>
        <AriaButton className={`button toned ${versionTone(version)}`} aria-label={label}>
          <VersionIcon version={version} />
          <span className="truncate">{versionName(version)}</span>
          <ChevronDown />
        </AriaButton>
      </ActionMenu>
    </span>
  );
}

export function VersionDiff(request: DiffVersions): ReactNode {
  return (
    <Loaded query={useDiff(request)} label="Comparing rows…">
      {(diff) => <DiffView key={diff.rows.id} diff={diff} table={request.table} version={request.to} />}
    </Loaded>
  );
}
