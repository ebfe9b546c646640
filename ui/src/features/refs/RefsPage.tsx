// The branches and tags of a table, and what can be done with each.
import { GitBranchPlus, GitMerge, RotateCcw, Tag, Trash } from "lucide-react";
import type { ReactNode } from "react";
import type { BranchInfo, Commit, History, TagInfo, Version } from "../../backend/model";
import { useHistory } from "../../backend/queries";
import { headOf, MAIN, versionKey, versionName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { formatAge, formatMoment } from "../../kit/format";
import { Listing } from "../../kit/Listing";
import { ActionMenu, type Action } from "../../kit/Menu";
import { Loaded } from "../../kit/states";
import { VersionBadge } from "../../kit/VersionBadge";
import { commitTitle } from "../history/entries";
import { promote, restore } from "../review/proposals";
import { updateTab, type TableTab } from "../workspace/tabs";
import { createBranch, createTag, deleteTag, dropBranch, tagVersion } from "./actions";
import { describeDistance } from "./distance";

export function RefsPage({ tab }: { tab: TableTab }): ReactNode {
  return (
    <Loaded query={useHistory(tab.table)} label="Reading branches and tags…">
      {(history) => <Refs tab={tab} history={history} />}
    </Loaded>
  );
}

function Refs({ tab, history }: { tab: TableTab; history: History }): ReactNode {
  const { table, version } = tab;
  const commitOf = (key: string | null): Commit | undefined => history.commits.find((commit) => commit.key === key);

  function branchRow(branch: BranchInfo): ReactNode {
    const { name } = branch;
    const actions: Action[] = [{ label: "New tag here…", icon: Tag, run: () => createTag(table, headOf(name)) }];
    if (version.kind === "branch" && version.branch !== name && version.branch !== MAIN) {
      const run = (): void => promote(table, name, version.branch);
      actions.push({ label: `Bring its changes into ${version.branch}…`, icon: GitMerge, run });
    }
    if (name !== MAIN)
      actions.push({ label: "Drop branch…", icon: Trash, isDangerous: true, run: () => dropBranch(table, branch) });
    return (
      <RefRow
        key={name}
        tab={tab}
        version={headOf(name)}
        detail={name === MAIN ? "—" : describeDistance(branch)}
        commit={commitOf(branch.head)}
        actions={actions}
      >
        {name !== MAIN && (
          <Button look="quiet" aria-label={`Promote ${name} to main`} onPress={() => promote(table, name, MAIN)}>
            Promote…
          </Button>
        )}
      </RefRow>
    );
  }

  function tagRow(tag: TagInfo): ReactNode {
    const tagged = tagVersion(tag);
    const actions: Action[] = [
      {
        label: `Restore ${version.branch} to this tag…`,
        icon: RotateCcw,
        run: () => restore(table, version.branch, tagged),
      },
      { label: "Delete tag…", icon: Trash, isDangerous: true, run: () => deleteTag(table, tag) },
    ];
    const expiry = tag.expiresMillis === null ? "Never" : formatMoment(tag.expiresMillis);
    return (
      <RefRow
        key={versionKey(tagged)}
        tab={tab}
        version={tagged}
        detail={expiry}
        commit={commitOf(tag.commit)}
        actions={actions}
      />
    );
  }

  return (
    <div className="page">
      <Listing title="Branches" headings={["Branch", "Against main", "Latest commit", "When", "Actions"]}>
        {history.branches.map(branchRow)}
      </Listing>
      <Listing
        title="Tags"
        headings={["Tag", "Expires", "Commit", "When", "Actions"]}
        empty="No tags yet. A tag names one version, such as a month’s close, so that you can always come back to it."
        action={
          <Button icon={Tag} onPress={() => createTag(table, version)}>
            New tag…
          </Button>
        }
      >
        {history.tags.map(tagRow)}
      </Listing>
    </div>
  );
}

interface RowProps {
  tab: TableTab;
  version: Version;
  detail: string;
  commit: Commit | undefined;
  actions: Action[];
  children?: ReactNode;
}

function RefRow({ tab, version, detail, commit, actions, children }: RowProps): ReactNode {
  const name = versionName(version);
  const branchFromHere = {
    label: "New branch from here…",
    icon: GitBranchPlus,
    run: () => createBranch(tab.table, version),
  };
  return (
    <tr>
      <th scope="row" className="brief lead">
        <VersionBadge version={version} />{" "}
        {versionKey(version) === versionKey(tab.version) && <span className="badge">In view</span>}
      </th>
      <td className="muted brief lead">{detail}</td>
      <td className="wide truncate">{commit && commitTitle(commit)}</td>
      <td className="muted brief">{commit && formatAge(commit.timeMillis)}</td>
      <td className="actions">
        <div className="row">
          {children}
          <Button look="quiet" aria-label={`View ${name}`} onPress={() => updateTab(tab, { version, page: "data" })}>
            View
          </Button>
          <ActionMenu label={`More for ${name}`} actions={[branchFromHere, ...actions]} />
        </div>
      </td>
    </tr>
  );
}
