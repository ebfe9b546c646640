// The rows that differ between any two commits.
import { ArrowUpDown, GitCompareArrows } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Commit, TableId } from "../../backend/model";
import { Button } from "../../kit/Button";
import { describeKeys } from "../../kit/keys";
import { Empty } from "../../kit/states";
import { commitFacts, VersionDiff } from "./CommitDetail";
import { commitTitle } from "./entries";

interface Props {
  table: TableId;
  /** The older first. One alone is still waiting for the other. */
  commits: Commit[];
  onStop: () => void;
}

export function Comparison({ table, commits, onStop }: Props): ReactNode {
  const [isSwapped, setSwapped] = useState(false);
  const [from, to] = isSwapped ? commits.toReversed() : commits;
  const stop = <Button onPress={onStop}>Stop comparing</Button>;
  if (!from || !to) {
    return (
      <Empty icon={GitCompareArrows} title="Select another commit to compare with" actions={stop}>
        It can be on any branch. {describeKeys("Mod+click")} on a second commit does this in one step.
      </Empty>
    );
  }
  return (
    <section className="pane" aria-label="Comparison">
      <header className="commit-header">
        <dl className="compared selectable">
          {Object.entries({ From: from, To: to }).map(([end, commit]) => (
            <div key={end} className="row">
              <dt className="muted">{end}</dt>
              <dd className="truncate">
                <strong>{commitTitle(commit)}</strong> <span className="muted">{commitFacts(commit)}</span>
              </dd>
            </div>
          ))}
        </dl>
        <div className="row wrapping">
          <Button icon={ArrowUpDown} onPress={() => setSwapped(!isSwapped)}>
            Swap
          </Button>
          {stop}
        </div>
      </header>
      <VersionDiff table={table} from={from.version} to={to.version} />
    </section>
  );
}
