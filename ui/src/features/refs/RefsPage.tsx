// The branches and tags of a table, and what can be done with each.
import { GitBranchPlus, GripVertical, Tag } from "lucide-react";
import type { ReactNode } from "react";
import type { Commit, History, Version } from "../../backend/model";
import { useHistory } from "../../backend/queries";
import { headOf, MAIN, versionKey, versionName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { formatAge, formatMoment } from "../../kit/format";
import { Listing } from "../../kit/Listing";
import { ActionMenu, showContextMenu } from "../../kit/Menu";
import { Loaded } from "../../kit/states";
import { VersionBadge } from "../../kit/VersionBadge";
import { commitTitle } from "../history/entries";
import { latestChange } from "../history/lines";
import { promote } from "../review/proposals";
import { updateTab, type TableTab } from "../workspace/tabs";
import { createBranch } from "./actions";
import { dragHandle, dropTarget } from "./drag";
import { describeRef, tagVersion } from "./facts";
import { refActions } from "./refActions";
import { createTag } from "./tags";

export function RefsPage({ tab }: { tab: TableTab }): ReactNode {
  return (
    <Loaded query={useHistory(tab.table)} label="Reading branches and tags…">
      {(history) => <Refs tab={tab} history={history} />}
    </Loaded>
  );
}

function Refs({ tab, history }: { tab: TableTab; history: History }): ReactNode {
  const { table } = tab;
  const commits = new Map(history.commits.map((commit) => [commit.key, commit]));
  const row = (version: Version, commit: Commit | undefined): ReactNode => (
    <RefRow key={versionKey(version)} tab={tab} history={history} version={version} commit={commit} />
  );
  return (
    <div className="page">
      <Listing
        title="Branches"
        headings={["Branch", "Against main", "Latest change", "When", "Actions"]}
        action={
          <Button icon={GitBranchPlus} onPress={() => createBranch(table, tab.version)}>
            New branch from {versionName(tab.version)}…
          </Button>
        }
      >
        {history.branches.map(({ name }) => row(headOf(name), latestChange(history, name)))}
      </Listing>
      {history.branches.length > 1 && (
        <p className="muted refs-advice">
          Ahead counts the commits that main lacks, and behind those that only main has. Drag a branch onto another to
          review what it would change there.
        </p>
      )}
      <Listing
        title="Tags"
        headings={["Tag", "Retention", "Commit", "When", "Actions"]}
        empty="No tags yet. A tag names one version, such as a month’s close, so that you can always come back to it."
        action={
          <Button icon={Tag} isDisabled={commits.size === 0} onPress={() => createTag(table, tab.version)}>
            New tag…
          </Button>
        }
      >
        {history.tags.map((tag) => row(tagVersion(tag), commits.get(tag.commit)))}
      </Listing>
    </div>
  );
}

interface RowProps {
  tab: TableTab;
  history: History;
  version: Version;
  commit: Commit | undefined;
}

function RefRow({ tab, history, version, commit }: RowProps): ReactNode {
  const name = versionName(version);
  const isBranch = version.kind === "branch";
  const actions = refActions(tab, history, version);
  return (
    <tr
      {...(isBranch && dropTarget({ branch: name }))}
      onContextMenu={(event) => showContextMenu(event, `More for ${name}`, actions)}
    >
      <th scope="row" className="brief lead">
        <span className="ref-handle" {...(isBranch && dragHandle(tab.table, history, version))}>
          {isBranch && <GripVertical />}
          <VersionBadge version={version} />
        </span>{" "}
        {versionKey(version) === versionKey(tab.version) && <span className="badge">In view</span>}
      </th>
      <td className="muted brief lead">{describeRef(history, version) ?? "—"}</td>
      <td className="wide truncate">
        {commit && <span className="muted">#{commit.snapshotId} </span>}
        {commit && commitTitle(commit)}
      </td>
      <td className="muted brief" title={commit && formatMoment(commit.timeMillis)}>
        {commit && formatAge(commit.timeMillis)}
      </td>
      <td className="actions">
        <div className="row">
          {isBranch && name !== MAIN && (
            <Button look="quiet" aria-label={`Promote ${name} to main`} onPress={() => promote(tab.table, name, MAIN)}>
              Promote…
            </Button>
          )}
          <Button look="quiet" aria-label={`View ${name}`} onPress={() => updateTab(tab, { version, page: "data" })}>
            View
          </Button>
          <ActionMenu label={`More for ${name}`} actions={actions} />
        </div>
      </td>
    </tr>
  );
}
