// The lineage graph of every branch, beside the selected commit.
import { ClockFading, GitGraph, Layers } from "lucide-react";
import { useMemo, useState, type HTMLAttributes, type ReactNode } from "react";
import type { History, Version } from "../../backend/model";
import { HISTORY_STEP, useHistory } from "../../backend/queries";
import { versionKey } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { formatAge, plural } from "../../kit/format";
import { Split } from "../../kit/Split";
import { Empty, Loaded } from "../../kit/states";
import { VersionBadge } from "../../kit/VersionBadge";
import { VirtualList } from "../../kit/VirtualList";
import type { TableTab } from "../workspace/tabs";
import { CommitDetail } from "./CommitDetail";
import { commitTitle, entriesOf, type Entry } from "./entries";
import { ENTRY_HEIGHT, GraphCell, laneColour } from "./GraphCell";
import "./history.css";
import { laneCount, layOut, type LaneRow } from "./lanes";

export function HistoryPage({ tab }: { tab: TableTab }): ReactNode {
  const [depth, setDepth] = useState(HISTORY_STEP);
  const query = useHistory(tab.table, depth);
  return (
    <Loaded query={query} label="Reading history…">
      {(history) =>
        history.commits.length === 0 ? (
          <Empty icon={GitGraph} title="No commits yet">
            Every import and every write becomes a commit here, which you can open, compare or undo.
          </Empty>
        ) : (
          <Lineage tab={tab} history={history}>
            {history.hasMore && (
              <Button look="quiet" isPending={query.isFetching} onPress={() => setDepth(depth * 4)}>
                Show older commits
              </Button>
            )}
          </Lineage>
        )
      }
    </Loaded>
  );
}

type Item = Entry & { row: LaneRow };

function Lineage({ tab, history, children }: { tab: TableTab; history: History; children: ReactNode }): ReactNode {
  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(new Set());
  const [chosenKey, setChosenKey] = useState<string>();
  const { items, lanes } = useMemo(() => {
    const entries = entriesOf(history, unfolded);
    const rows = layOut(entries);
    return { items: entries.map((entry, index): Item => ({ ...entry, row: rows[index]! })), lanes: laneCount(rows) };
  }, [history, unfolded]);
  const selected =
    items.find(({ key }) => key === chosenKey) ?? items.find((item) => shows(item, tab.version)) ?? items[0]!;
  const branches = history.branches.map(({ name }) => name);
  const unfold = ({ key }: Entry): void => setUnfolded(new Set(unfolded).add(key));

  const draw = (item: Item): HTMLAttributes<HTMLDivElement> => ({
    className: `entry ${item.kind === "commit" ? item.commit.kind : item.kind}`,
    onDoubleClick: () => unfold(item),
    children: (
      <>
        <GraphCell entry={item} row={item.row} lanes={lanes} branches={branches} />
        <EntryText entry={item} branches={branches} />
      </>
    ),
  });

  function onKey(key: string, item: Item): boolean {
    if (key === "Enter") unfold(item);
    return key === "Enter";
  }

  return (
    <Split label="Resize the graph" firstSize="40%" leastSize="260px">
      <>
        <VirtualList
          role="listbox"
          label="Commits"
          items={items}
          rowHeight={ENTRY_HEIGHT}
          activeKey={selected.key}
          onActivate={({ key }) => setChosenKey(key)}
          onKey={onKey}
          row={draw}
        />
        {children}
      </>
      {selected.kind === "commit" ? (
        <CommitDetail key={selected.key} tab={tab} history={history} commit={selected.commit} />
      ) : selected.kind === "gap" ? (
        <Empty icon={ClockFading} title="Expired history">
          Paimon removes old snapshots unless a tag keeps them. Their changes are still in later versions, but they can
          no longer be opened.
        </Empty>
      ) : (
        <Empty
          icon={Layers}
          title={entryTitle(selected)}
          actions={<Button onPress={() => unfold(selected)}>Show each</Button>}
        >
          A compaction rewrites files so that reading stays quick.
        </Empty>
      )}
    </Split>
  );
}

function shows({ labels, commit }: Entry, version: Version): boolean {
  return [...labels, commit.version].some((each) => versionKey(each) === versionKey(version));
}

function entryTitle({ kind, count, commit }: Entry): string {
  if (kind === "gap") return "Earlier commits have expired";
  return kind === "compactions" ? plural(count, "compaction") : commitTitle(commit);
}

function EntryText({ entry, branches }: { entry: Entry; branches: string[] }): ReactNode {
  const { snapshotId, author, message, summary, timeMillis } = entry.commit;
  const facts = entry.kind === "commit" ? [`#${snapshotId}`, author, message && summary] : [`up to #${snapshotId}`];
  return (
    <div className="entry-text">
      <div className="row">
        <span className="entry-title truncate">{entryTitle(entry)}</span>
        {entry.labels.map((version) => (
          <VersionBadge
            key={versionKey(version)}
            version={version}
            colour={version.kind === "branch" ? laneColour(version.branch, branches) : undefined}
          />
        ))}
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
