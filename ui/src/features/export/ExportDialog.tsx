// Asks for a format and a file, and writes rows to it.
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import { pickNewFile } from "../../backend/desktop";
import type { RowSet } from "../../backend/model";
import { useTask } from "../../backend/tasks";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { Radios, type Choice } from "../../kit/fields";
import { fileName, plural } from "../../kit/format";
import { FailureNote, JobProgress } from "../../kit/states";
import { announce } from "../workspace/announcements";

const FORMATS: Choice[] = [
  { id: "csv", label: "CSV", description: "For spreadsheets. Text that looks like a formula is marked as text." },
  { id: "xlsx", label: "Excel", description: "A workbook with one sheet." },
  { id: "parquet", label: "Parquet", description: "For other programs. Keeps every type and value exactly." },
];

export interface Exportable {
  rows: RowSet;
  /** The file's name to start from, without a suffix. */
  name: string;
}

/** Resolves once the dialog has closed. */
export function showExport(props: Exportable): Promise<void> {
  return showDialog((close) => <ExportDialog {...props} close={close} />);
}

function ExportDialog({ rows, name, close }: Exportable & { close: () => void }): ReactNode {
  const [format, setFormat] = useState("csv");
  const task = useTask();

  function submit(): void {
    void task.run("Exporting", async (options) => {
      const path = await pickNewFile("Export rows", `${name}.${format}`);
      if (path === null) return;
      const { rows: count, guardedCells } = await call("export_rows", { id: rows.id, path, exact: false }, options);
      const guarded = guardedCells > 0 ? `, with ${plural(guardedCells, "formula-like cell")} marked as text` : "";
      announce(`Exported ${plural(count, "row")} to ${fileName(path)}${guarded}`);
      close();
    });
  }

  return (
    <Dialog
      title={`Export ${plural(rows.rowCount, "row")}`}
      onDismiss={close}
      onSubmit={submit}
      footer={
        <>
          <Button onPress={() => close()}>Cancel</Button>
          <Button type="submit" look="primary" isPending={task.job !== undefined} autoFocus>
            Save as…
          </Button>
        </>
      }
    >
      <Radios label="Format" choices={FORMATS} value={format} onChange={setFormat} />
      {task.job?.progress && <JobProgress job={task.job} />}
      <FailureNote failure={task.failure} />
    </Dialog>
  );
}
