// What a script gave: each statement's rows or message, and the error that stopped it.
import { SquareTerminal } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Tab, TabList, TabPanel, Tabs, type Key } from "react-aria-components";
import { formatDuration, plural, shortcut } from "../../kit/format";
import { Grid } from "../../kit/grid/Grid";
import { rowSetSource } from "../../kit/grid/source";
import { Empty, FailureNote, Loading, Note, Notes } from "../../kit/states";
import { ExportButton } from "../export/ExportButton";
import { describeWrite } from "../review/ReviewPanel";
import type { Script, Step } from "./useScript";

export function Results({ script: { steps, skipped, failure, job } }: { script: Script }): ReactNode {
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
      {steps.length > 1 && <StepTabs key={steps.length} steps={steps} />}
      {steps.length === 1 && <StepResult step={steps[0]!} />}
      {steps.length === 0 && job && <Loading label="Running…" />}
      {steps.length === 0 && !job && !failure && (
        <Empty icon={SquareTerminal} title={`Press ${shortcut("Enter")} to run`}>
          A write shows you the rows that it would change before anything is committed.
        </Empty>
      )}
    </section>
  );
}

function StepTabs({ steps }: { steps: Step[] }): ReactNode {
  const [shown, setShown] = useState<Key>(steps.length - 1);
  return (
    <Tabs className="pane" selectedKey={shown} onSelectionChange={setShown}>
      <TabList className="view-tabs" aria-label="Statements">
        {steps.map(({ statement }, index) => (
          <Tab key={index} id={index}>
            {index + 1}. {/^\s*([a-z]+)/im.exec(statement.text)?.[1]?.toUpperCase()}
          </Tab>
        ))}
      </TabList>
      <TabPanel id={shown} className="pane">
        <StepResult key={shown} step={steps[Number(shown)]!} />
      </TabPanel>
    </Tabs>
  );
}

function StepResult({ step: { result, millis } }: { step: Step }): ReactNode {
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
        <Grid
          label="Query result"
          action={<ExportButton rows={result.rows} name="result" />}
          source={rowSetSource(result.rows)}
          summary={`${plural(result.rows.rowCount, "row")} in ${took}`}
          empty={<p className="placeholder muted">The query found no rows.</p>}
        />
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
