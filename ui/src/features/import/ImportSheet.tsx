// The import sheet: choices on the left, a live preview on the right, and then the review.
import { useRef, useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import { pickNewFile } from "../../backend/desktop";
import { useTask } from "../../backend/tasks";
import { headOf } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { Checkbox } from "../../kit/fields";
import { fileName, plural } from "../../kit/format";
import { JobProgress, Spinner } from "../../kit/states";
import { reveal } from "../catalog/catalogs";
import { settle } from "../review/ReviewPanel";
import { stage } from "../review/stage";
import { openTable, type Place } from "../workspace/tabs";
import { Destination } from "./Destination";
import "./import.css";
import { Preview } from "./Preview";
import { ReadSettings } from "./ReadSettings";
import { usePlan, type Plan } from "./usePlan";

export function ImportSheet({ paths, place, close }: { paths: string[]; place: Place; close: () => void }): ReactNode {
  const task = useTask();
  const chosen = usePlan(paths, place);
  const plan: Plan = {
    ...chosen,
    change: (change) => {
      task.clearFailure();
      chosen.change(change);
    },
  };
  const [isHidden, setHidden] = useState(false);
  const isInBackground = useRef(false);
  const files = paths.length === 1 ? fileName(paths[0]!) : plural(paths.length, "file");

  async function submit(): Promise<void> {
    const { request } = plan;
    if (!request || task.job) return;
    isInBackground.current = false;
    const outcome = await task.run(`Importing ${files}`, (options) =>
      stage((write) => call("import", { ...request, write }, options)),
    );
    setHidden(outcome !== undefined);
    if (!outcome) return;
    const settled = await settle(outcome, `Review the import of ${files}`, isInBackground.current);
    if (settled.kind === "discarded") return setHidden(false);
    close();
    reveal(request.target.table);
    const { branch } = settled.kind === "written" ? settled.write : request.target;
    openTable(request.target.table, { version: headOf(branch), page: "data" });
  }

  function runInBackground(): void {
    isInBackground.current = true;
    setHidden(true);
  }

  return (
    <Dialog
      title={`Import ${files}`}
      subtitle={plan.preview && plan.isInspecting && <Spinner />}
      size="large"
      isHidden={isHidden}
      onDismiss={task.job?.cancel ?? close}
      onSubmit={() => void submit()}
      footer={
        task.job ? (
          <>
            {/* Not on the right, where a late click would meet the review's Commit button. */}
            <Button onPress={task.job.cancel}>Cancel import</Button>
            <Button onPress={runInBackground}>Run in background</Button>
            <JobProgress job={task.job} />
            <span className="fill" />
          </>
        ) : (
          <>
            <SetAside plan={plan} />
            <span className="fill" />
            <Button onPress={() => close()}>Cancel</Button>
            <Button type="submit" look="primary" isDisabled={!plan.request}>
              Review import
            </Button>
          </>
        )
      }
    >
      <div className="import-sheet">
        <div className="import-settings" inert={task.job !== undefined}>
          <Destination plan={plan} />
          <ReadSettings plan={plan} />
        </div>
        <Preview plan={plan} importFailure={task.failure} />
      </div>
    </Dialog>
  );
}

function SetAside({ plan: { rejects, change } }: { plan: Plan }): ReactNode {
  async function toggle(isOn: boolean): Promise<void> {
    change({ rejects: isOn ? await pickNewFile("Set bad rows aside", "bad-rows.csv") : null });
  }
  return (
    <Checkbox
      label={`Set bad rows aside in ${rejects === null ? "a file" : fileName(rejects)}, and import the rest`}
      value={rejects !== null}
      onChange={(isOn) => void toggle(isOn)}
    />
  );
}
