// What a script gave: each statement's rows or message, and the error that stopped it.
import { SquareTerminal } from "lucide-react";
import { memo, useEffect, useState, type ReactNode } from "react";
import { Tab, TabList, TabPanel, Tabs, type Key } from "react-aria-components";
import type { RowSet, SqlEngine } from "../../backend/model";
import { Radios } from "../../kit/fields";
import { formatDuration, plural, shortcut } from "../../kit/format";
import { Empty, FailureNote, Note, Notes, Spinner } from "../../kit/states";
import { DataGrid } from "../grid/DataGrid";
import { describeWrite } from "../review/outcomes";
import { QuickChart } from "./QuickChart";
import { statementsOf } from "./tokens";
import type { Script, Step } from "./useScript";

const BEFORE_RUNNING = {
  local: "A write shows you the rows that it would change before anything is committed.",
  spark: "Spark commits a write at once, with no preview, so it writes only to a branch. Review the branch afterwards.",
};

type View = "rows" | "chart";

interface Showing {
  view: View;
  setView: (view: View) => void;
}

type Props = Omit<Script, "run"> & { engine: SqlEngine };

/** Not drawn again while the query above it is typed. */
export const Results = memo(function Results({ steps, skipped, failure, job, engine }: Props): ReactNode {
  // Held here, so that running the query again draws its chart again.
  const [view, setView] = useState<View>("rows");
  const showing = { view, setView };
  const position = failure?.position;
  const facts = [
    position && `At line ${position.line}, column ${position.column}.`,
    skipped > 0 && `The script stopped there, leaving ${plural(skipped, "statement")} not run.`,
  ].filter(Boolean);
  return (
    <section className="pane" aria-label="Results">
      {(failure || skipped > 0) && (
        <div className="inset stack">
          <FailureNote failure={failure} />
          {facts.length > 0 && <p className="muted">{facts.join(" ")}</p>}
        </div>
      )}
      {job && <Running key={job.id} step={job.progress?.step} />}
      {!job && steps.length > 1 && <StepTabs steps={steps} showing={showing} />}
      {!job && steps.length === 1 && <StepResult step={steps[0]!} showing={showing} />}
      {!job && steps.length === 0 && !failure && (
        <Empty icon={SquareTerminal} title={`Press ${shortcut("Enter")} to run`}>
          {BEFORE_RUNNING[engine]}
        </Empty>
      )}
    </section>
  );
});

function Running({ step = "Running" }: { step?: string }): ReactNode {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const started = performance.now();
    const timer = setInterval(() => setSeconds(Math.round((performance.now() - started) / 1000)), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <div className="placeholder delayed muted">
      <Spinner />
      <span role="status">{step}…</span>
      <span role="timer">{seconds} s</span>
    </div>
  );
}

function StepTabs({ steps, showing }: { steps: Step[]; showing: Showing }): ReactNode {
  const [chosen, setChosen] = useState<Key>();
  const shown = Math.min(Number(chosen ?? Infinity), steps.length - 1);
  return (
    <Tabs className="pane" selectedKey={shown} onSelectionChange={setChosen}>
      <TabList className="view-tabs" aria-label="Statements">
        {steps.map(({ statement }, index) => (
          <Tab key={index} id={index}>
            {index + 1}.{" "}
            {statementsOf(statement.text)[0]!
              .tokens.find(({ kind }) => kind === "word")
              ?.text.toUpperCase()}
          </Tab>
        ))}
      </TabList>
      <TabPanel id={shown} className="pane">
        <StepResult key={shown} step={steps[shown]!} showing={showing} />
      </TabPanel>
    </Tabs>
  );
}

function StepResult({ step: { result, millis }, showing }: { step: Step; showing: Showing }): ReactNode {
  const took = formatDuration(millis);
  if (result.kind === "rows" || result.kind === "conflicts") {
    return (
      <>
        {result.kind === "conflicts" && (
          <div className="inset ruled">
            <Note tone="warning">
              These cells conflict, so nothing was changed. Promote the branch from its table to choose for each.
            </Note>
          </div>
        )}
        <RowsOrChart key={result.rows.id} rows={result.rows} took={took} showing={showing} />
      </>
    );
  }
  return (
    <div className="inset stack">
      {result.kind === "discarded" ? (
        <Note>Discarded. Nothing was changed.</Note>
      ) : (
        <Note tone="success" action={<span className="muted">{took}</span>}>
          {result.kind === "done" ? result.message : describeWrite(result.write)}
        </Note>
      )}
      {result.kind === "written" && <Notes notes={result.write.notes} />}
    </div>
  );
}

function RowsOrChart({ rows, took, showing }: { rows: RowSet; took: string; showing: Showing }): ReactNode {
  const view = rows.rowCount === 0 ? "rows" : showing.view;
  return (
    <>
      <div className="result-bar">
        <Radios
          look="segments"
          label="Show the result as"
          choices={[
            { id: "rows", label: "Rows" },
            { id: "chart", label: "Chart", isDisabled: rows.rowCount === 0 },
          ]}
          value={view}
          onChange={showing.setView}
        />
        <span className="muted" role="status">
          {plural(rows.rowCount, "row")} in {took}
        </span>
      </div>
      {view === "chart" ? (
        <QuickChart rows={rows} />
      ) : (
        <DataGrid
          label="Query result"
          name="result"
          rows={rows}
          empty={<p className="placeholder muted">The query found no rows.</p>}
        />
      )}
    </>
  );
}
