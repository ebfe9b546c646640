// A traced value as a chart and as a list of its jumps, beside the selected commit.
import { ClockFading, GitGraph, ZoomIn, ZoomOut } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import type { History, TracePoint, TraceValue } from "../../backend/model";
import { Button } from "../../kit/Button";
import { Chart, type ChartPoint } from "../../kit/Chart";
import { plural } from "../../kit/format";
import { Split } from "../../kit/Split";
import { Empty, Loaded, Note } from "../../kit/states";
import { VirtualList } from "../../kit/VirtualList";
import { CommitDetail } from "../history/CommitDetail";
import { useHistoryFor } from "../history/lines";
import type { TableTab } from "../workspace/tabs";
import { formatValue, jumpsOf, numberOf, type Step } from "./steps";

export interface Traced extends Pick<TraceValue, "query" | "between"> {
  branch: string;
  /** The branch's newest snapshot at the time. */
  head: number | null;
  points: TracePoint[];
  selected: number;
}

interface Props {
  tab: TableTab;
  traced: Traced;
  onSelect: (index: number) => void;
  onZoom: (between: Traced["between"]) => void;
}

export function TraceResult({ tab, traced, onSelect, onZoom }: Props): ReactNode {
  const { points, selected, between } = traced;
  const plotted = useMemo(() => points.map(plot), [points]);
  const jumps = useMemo(() => jumpsOf(points).map((step) => ({ ...step, key: step.to.commit })), [points]);
  const point = points[selected];
  if (!point) return <Empty icon={GitGraph} title={`${traced.branch} has no commits yet`} />;
  const zoomTo = (index: number): void => onZoom([points[index - 1]!.snapshotId, points[index]!.snapshotId]);
  const hidesCommits = (index: number): boolean => index > 0 && points[index]!.followsSkipped;
  const isSample = points.some((_, index) => hidesCommits(index));

  return (
    <Split name="trace" label="Resize the chart" firstSize="44%" leastSize="300px">
      <>
        {plotted.some(({ y }) => y !== null) && (
          <Chart
            label="The value at each commit"
            kind="line"
            points={plotted}
            selected={selected}
            onSelect={(index) => (hidesCommits(index) ? zoomTo(index) : onSelect(index))}
          />
        )}
        <div className="toolbar jumps-heading">
          <h2>Largest jumps</h2>
          <span className="muted fill truncate">
            {jumps.length} in {isSample ? "a sample of " : ""}
            {plural(points.length, "commit")}
          </span>
          {between && (
            <Button look="quiet" icon={ZoomOut} onPress={() => onZoom(null)}>
              Whole history
            </Button>
          )}
        </div>
        {jumps.length === 0 ? (
          <p className="jumps muted inset">The value is {formatValue(point.value)} at each of these commits.</p>
        ) : (
          <div className="jumps pane">
            <VirtualList
              role="listbox"
              label="Largest jumps"
              items={jumps}
              rowHeight={46}
              activeKey={point.commit}
              onActivate={({ index }) => onSelect(index)}
              row={(step) => ({ children: <Jump step={step} isRange={hidesCommits(step.index)} /> })}
            />
          </div>
        )}
      </>
      {hidesCommits(selected) ? (
        <Empty
          icon={ZoomIn}
          title={`Between #${points[selected - 1]!.snapshotId} and #${point.snapshotId}`}
          actions={<Button onPress={() => zoomTo(selected)}>Trace these commits</Button>}
        >
          The history is long, so the chart leaves out commits here. Any of them may have moved the value.
        </Empty>
      ) : (
        <PointDetail tab={tab} point={point} />
      )}
    </Split>
  );
}

function plot({ snapshotId, message, value, problem }: TracePoint): ChartPoint {
  const text = `#${snapshotId}${message ? ` ${message}` : ""}: ${problem === null ? formatValue(value) : "no value"}`;
  return { x: `#${snapshotId}`, y: numberOf(value), text };
}

function Jump({ step: { from, to, change }, isRange }: { step: Step; isRange: boolean }): ReactNode {
  return (
    <div className="entry-text jump">
      <div className="row">
        <span className="entry-title fill truncate">
          {isRange ? `#${from.snapshotId} to #${to.snapshotId}` : `#${to.snapshotId} ${to.message ?? ""}`}
        </span>
        <strong>{change}</strong>
      </div>
      <div className="entry-facts truncate">
        {formatValue(from.value)} → {formatValue(to.value)}
      </div>
    </div>
  );
}

function PointDetail({ tab, point }: { tab: TableTab; point: TracePoint }): ReactNode {
  const commitIn = ({ commits }: History) => commits.find(({ key }) => key === point.commit);
  const query = useHistoryFor(tab.table, (latest) => !commitIn(latest));
  return (
    <>
      {point.problem !== null && (
        <div className="inset">
          <Note tone="warning">The query fails at this commit: {point.problem}</Note>
        </div>
      )}
      <Loaded query={query} label="Reading history…">
        {(history) => {
          const commit = commitIn(history);
          if (commit) return <CommitDetail tab={tab} history={history} commit={commit} />;
          return query.isFetching ? null : <Empty icon={ClockFading} title="This commit has expired" />;
        }}
      </Loaded>
    </>
  );
}
