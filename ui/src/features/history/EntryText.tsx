// The words of one row of the graph, with the branches and tags that point at it.
import { Timer } from "lucide-react";
import type { ReactNode } from "react";
import type { History, Version } from "../../backend/model";
import { describeVersion, versionKey } from "../../backend/versions";
import { formatAge } from "../../kit/format";
import { showContextMenu } from "../../kit/Menu";
import { VersionBadge } from "../../kit/VersionBadge";
import { describeExpiry, tagOf } from "../refs/facts";
import { dragHandle, dropTarget } from "../refs/drag";
import { refActions } from "../refs/refActions";
import type { TableTab } from "../workspace/tabs";
import { entryTitle, type Entry } from "./entries";
import { laneColour } from "./GraphCell";

interface Props {
  tab: TableTab;
  history: History;
  entry: Entry;
  isPinned: boolean;
}

export function EntryText({ tab, history, entry, isPinned }: Props): ReactNode {
  const { snapshotId, author, message, summary, timeMillis } = entry.commit;
  const facts = entry.kind === "commit" ? [`#${snapshotId}`, author, message && summary] : [`up to #${snapshotId}`];
  return (
    <div className="entry-text">
      <div className="row">
        <span className="entry-title truncate">{entryTitle(entry)}</span>
        {entry.labels.map((version) => (
          <RefLabel key={versionKey(version)} tab={tab} history={history} version={version} />
        ))}
        {isPinned && <span className="badge">Comparing</span>}
      </div>
      {entry.kind !== "gap" && (
        <div className="row entry-facts">
          <span className="fill truncate">{facts.filter(Boolean).join(" · ")}</span>
          {formatAge(timeMillis)}
        </div>
      )}
    </div>
  );
}

function RefLabel({ tab, history, version }: { tab: TableTab; history: History; version: Version }): ReactNode {
  const isBranch = version.kind === "branch";
  const branches = history.branches.map(({ name }) => name);
  const expiresMillis = tagOf(history, version)?.expiresMillis ?? null;
  return (
    <div
      className="ref-label"
      {...dragHandle(tab.table, history, version)}
      {...(isBranch && dropTarget({ branch: version.branch }))}
      onContextMenu={(event) => {
        event.stopPropagation();
        showContextMenu(event, `Actions for ${describeVersion(version)}`, refActions(tab, history, version));
      }}
    >
      <VersionBadge version={version} colour={isBranch ? laneColour(version.branch, branches) : undefined} />
      {expiresMillis !== null && (
        <span className="ref-expiry" title={describeExpiry(expiresMillis)}>
          <Timer role="img" aria-label={describeExpiry(expiresMillis)} />
        </span>
      )}
    </div>
  );
}
