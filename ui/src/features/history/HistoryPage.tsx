// The lineage graph of every branch, beside the selected commit or a comparison of two.
import { ClockFading, GitGraph, Layers, Search, SearchX } from "lucide-react";
import { useDeferredValue, useMemo, useRef, useState, type ReactNode } from "react";
import type { History, Version } from "../../backend/model";
import { HISTORY_STEP } from "../../backend/queries";
import { versionKey } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { useCommands } from "../../kit/commands";
import { formatCount, plural } from "../../kit/format";
import { SearchBox } from "../../kit/SearchBox";
import { Split } from "../../kit/Split";
import { Empty, Loaded, Spinner } from "../../kit/states";
import type { TableTab } from "../workspace/tabs";
import { CommitDetail } from "./CommitDetail";
import { CommitList } from "./CommitList";
import { Comparison } from "./Comparison";
import { entriesOf, entryTitle, isGapKey, matchingEntries, type Entry } from "./entries";
import "./history.css";
import { latestChange, searchCommits, useHistoryFor } from "./lines";
import { chosenCommit, selectionState } from "./selection";

export function HistoryPage({ tab }: { tab: TableTab }): ReactNode {
  const [depth, setDepth] = useState(HISTORY_STEP);
  const [typed, setTyped] = useState("");
  const search = useDeferredValue(typed.trim());
  const searchInput = useRef<HTMLInputElement>(null);
  const selection = selectionState.useValue(tab.id);
  const lacksChosen = (latest: History): boolean =>
    selection.chosen !== undefined && !isGapKey(selection.chosen) && !chosenCommit(latest, selection);
  const query = useHistoryFor(tab.table, (latest) => search !== "" || lacksChosen(latest), depth);
  useCommands([{ label: "Search commits", icon: Search, keys: "Mod+F", run: () => searchInput.current?.focus() }]);

  return (
    <Loaded query={query} label="Reading history…">
      {(history) =>
        history.commits.length === 0 ? (
          <Empty icon={GitGraph} title="No commits yet">
            Every import and every write becomes a commit here, which you can open, compare or undo.
          </Empty>
        ) : (
          <Lineage
            tab={tab}
            history={history}
            search={search}
            searchBox={
              <>
                <SearchBox ref={searchInput} label="Search commits" value={typed} onChange={setTyped} />
                {query.isPlaceholderData && <Spinner />}
              </>
            }
            older={
              history.hasMore && (
                <Button look="quiet" isPending={query.isPlaceholderData} onPress={() => setDepth(depth * 5)}>
                  Show older commits
                </Button>
              )
            }
          />
        )
      }
    </Loaded>
  );
}

interface Props {
  tab: TableTab;
  history: History;
  search: string;
  searchBox: ReactNode;
  older: ReactNode;
}

function Lineage({ tab, history, search, searchBox, older }: Props): ReactNode {
  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(new Set());
  const selection = selectionState.useValue(tab.id);
  const entries = useMemo(
    () => (search === "" ? entriesOf(history, unfolded) : matchingEntries(history, searchCommits(history, search))),
    [history, unfolded, search],
  );
  const chosenKey = typeof selection.chosen === "object" ? chosenCommit(history, selection)?.key : selection.chosen;
  const latest = tab.version.kind === "branch" ? latestChange(history, tab.version.branch) : undefined;
  const selected =
    entries.find(({ key }) => key === chosenKey) ??
    entries.find((entry) => (latest ? entry.key === latest.key : shows(entry, tab.version))) ??
    entries[0];
  const unfold = ({ key }: Entry): void => setUnfolded(new Set(unfolded).add(key));
  const total = `${plural(history.commits.length, "commit")}${history.hasMore ? " so far" : ""}`;

  return (
    <Split name="history" label="Resize the graph" firstSize="40%" leastSize="260px">
      <>
        <div className="toolbar ruled">
          {searchBox}
          <span className="muted" role="status" aria-label="Commits listed">
            {search === "" ? total : `${formatCount(entries.length)} of ${total}`}
          </span>
        </div>
        {selected ? (
          <CommitList tab={tab} history={history} entries={entries} selected={selected} onUnfold={unfold} />
        ) : (
          <Empty icon={SearchX} title="No commit matches">
            Search by message, author, branch, tag or number, such as #12.
          </Empty>
        )}
        {older}
      </>
      {selected && <Detail tab={tab} history={history} entry={selected} onUnfold={() => unfold(selected)} />}
    </Split>
  );
}

function shows({ labels, commit }: Entry, version: Version): boolean {
  return [...labels, commit.version].some((each) => versionKey(each) === versionKey(version));
}

function Detail(props: { tab: TableTab; history: History; entry: Entry; onUnfold: () => void }): ReactNode {
  const { tab, history, entry, onUnfold } = props;
  const { pinned } = selectionState.useValue(tab.id);
  const chosen = entry.key;
  if (entry.kind === "gap") {
    return (
      <Empty icon={ClockFading} title="Expired history">
        Paimon removes old snapshots unless a tag keeps them. Their changes are still in later versions, but they can no
        longer be opened.
      </Empty>
    );
  }
  if (history.commits.some(({ key }) => key === pinned)) {
    const commits = history.commits.filter(({ key }) => key === pinned || key === chosen).reverse();
    return <Comparison table={tab.table} commits={commits} onStop={() => selectionState.set(tab.id, { chosen })} />;
  }
  if (entry.kind === "compactions") {
    return (
      <Empty icon={Layers} title={entryTitle(entry)} actions={<Button onPress={onUnfold}>Show each</Button>}>
        A compaction rewrites files so that reading stays quick.
      </Empty>
    );
  }
  const compare = (): void => selectionState.set(tab.id, { chosen, pinned: chosen, isPinHeld: true });
  return <CommitDetail tab={tab} history={history} commit={entry.commit} onCompare={compare} />;
}
