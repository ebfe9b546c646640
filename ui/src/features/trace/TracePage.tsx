// Finds the commit that broke a number: runs one query at commit after commit of the branch in view.
import { ChartLine } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../backend/call";
import type { TableInfo } from "../../backend/model";
import { useTableInfo } from "../../backend/queries";
import { useTask } from "../../backend/tasks";
import { headOf } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Empty, FailureNote, JobProgress, Loaded, Note } from "../../kit/states";
import { pageState } from "../table/pageState";
import type { TableTab } from "../workspace/tabs";
import { MEASURES, queryFor } from "./measures";
import { jumpsOf } from "./steps";
import "./trace.css";
import { TraceForm, type Question } from "./TraceForm";
import { TraceResult, type Traced } from "./TraceResult";

const questionState = pageState<Question | null>("trace question", null);
const tracedState = pageState<Traced | null>("trace result", null);

export function TracePage({ tab }: { tab: TableTab }): ReactNode {
  return (
    <Loaded query={useTableInfo(tab.table, headOf(tab.version.branch))} label="Reading the schema…">
      {(info) => <Tracing key={tab.version.branch} tab={tab} info={info} />}
    </Loaded>
  );
}

function Tracing({ tab, info }: { tab: TableTab; info: TableInfo }): ReactNode {
  const { table } = tab;
  const { branch } = tab.version;
  const task = useTask();
  const counting = { measure: MEASURES[0]!, query: queryFor(table.table, MEASURES[0]!, "") };
  const question = questionState.useValue(tab.id) ?? counting;
  const last = tracedState.useValue(tab.id);
  const traced = last?.branch === branch ? last : null;

  function trace(query: string, between: Traced["between"] = null): void {
    if (task.job) return;
    // The chart of another query must not stay under this one's text.
    if (query !== traced?.query) tracedState.set(tab.id, null);
    void task.run("Tracing", async (options) => {
      const { points } = await call("trace_value", { of: { table, branch }, query, between }, options);
      const selected = jumpsOf(points)[0]?.index ?? points.length - 1;
      tracedState.set(tab.id, { branch, head: info.snapshotId, query, between, points, selected });
    });
  }

  return (
    <>
      <TraceForm
        table={table.table}
        info={info}
        question={question}
        isRunning={task.job !== undefined}
        onChange={(changed) => questionState.set(tab.id, changed)}
        onSubmit={() => trace(question.query)}
      />
      <div className="inset stack trace-notes">
        <FailureNote failure={task.failure} />
        {traced && !task.job && traced.head !== info.snapshotId && (
          <Note action={<Button onPress={() => trace(traced.query)}>Trace again</Button>}>
            {branch} has new commits since this chart was drawn.
          </Note>
        )}
      </div>
      {task.job ? (
        <div className="placeholder">
          <JobProgress job={task.job} />
          <Button onPress={task.job.cancel}>Cancel</Button>
        </div>
      ) : traced ? (
        <TraceResult
          tab={tab}
          traced={traced}
          onSelect={(selected) => tracedState.set(tab.id, { ...traced, selected })}
          onZoom={(between) => trace(traced.query, between)}
        />
      ) : (
        <Empty icon={ChartLine} title="Find the commit that broke a number">
          Pick a number, or type any query that gives one value. Trace charts it at each commit of {branch}, and a click
          on a jump shows the rows behind it.
        </Empty>
      )}
    </>
  );
}
