// A table's rows at one version, with the edits that wait on them and all that makes and commits those.
import { useState, type KeyboardEvent, type ReactNode } from "react";
import { Failure } from "../../backend/call";
import type { RowSet, TableVersion } from "../../backend/model";
import { useTask } from "../../backend/tasks";
import { Button } from "../../kit/Button";
import { span } from "../../kit/grid/selection";
import { useGrid } from "../../kit/grid/useGrid";
import { describeKeys } from "../../kit/keys";
import { FailureNote } from "../../kit/states";
import { Explorer, type Additions, type ExplorerLook } from "../grid/Explorer";
import { useView } from "../grid/useView";
import { announce } from "../workspace/announcements";
import { CellEditor } from "./CellEditor";
import { refused } from "./changes";
import type { Problems } from "./Checker";
import { commitDraft } from "./commitDraft";
import { DraftNotes } from "./DraftNotes";
import { draftOf, recordEdits } from "./drafts";
import "./edit.css";
import { EditBar } from "./EditBar";
import { whyReadOnly } from "./EditedTable";
import { EditTools } from "./EditTools";
import { useCellEditor } from "./useCellEditor";
import { useChanging } from "./useChanging";
import { useChecks } from "./useChecks";
import { useEditCommands } from "./useEditCommands";
import { useEditedTable } from "./useEditedTable";
import { useSheet } from "./useSheet";

interface Props extends ExplorerLook {
  of: TableVersion;
  /** May be replaced by newer rows with the same columns. */
  rows: RowSet;
  keyColumns: string[];
  isRefreshing: boolean;
  memory: string;
}

export function EditableGrid({ of: version, rows, isRefreshing, memory, ...look }: Props): ReactNode {
  const { table, draft, edits } = useEditedTable(version, rows.columns, look.keyColumns);
  const { of, rules } = table;
  const [failure, setFailure] = useState<Failure | null>(null);
  const [showsOnlyEdits, setShowsOnlyEdits] = useState(false);
  if (showsOnlyEdits && edits.length === 0) setShowsOnlyEdits(false);
  const task = useTask();

  function report(thrown: unknown): void {
    task.clearFailure();
    setFailure(thrown ? Failure.from(thrown) : null);
  }

  const view = useView(rows, memory);
  const checks = useChecks(table, edits, report);
  const laid = useSheet(table, showsOnlyEdits ? undefined : view.rows, view.rows ? edits : [], checks.problems);
  const grid = useGrid(laid.source, { shown: view.shown, overlay: laid.overlay, memory });
  const changing = useChanging(table, grid, laid, report);
  const editor = useCellEditor(table, grid, changing, report);
  const commands = useEditCommands(table, grid, laid, changing, editor);

  function showProblems(problems: Problems): void {
    const present = draftOf(of).edits;
    const row = present.findIndex(({ id }) => problems.has(id));
    const [column, reason] = [...problems.get(present[row]!.id)!][0]!;
    const shown = view.shown.includes(column) ? view.shown : span(0, rows.columns.length - 1);
    view.show(shown);
    setShowsOnlyEdits(true);
    grid.select({ row, column: shown.indexOf(column) });
    grid.takeFocus();
    report(refused(reason, "Fix the marked values, then commit."));
  }

  function review(): void {
    grid.takeFocus();
    const steps = { run: task.run, checkDraft: checks.checkDraft, showProblems };
    changing.inTurn(() => void (draftOf(of).edits.length > 0 && commitDraft(table, steps).catch(report)));
  }

  function discard(): void {
    recordEdits(of, table.names, []);
    report(null);
    grid.takeFocus();
    announce(`Discarded your edits. ${describeKeys("Mod+Z")} brings them back.`);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key } = event;
    if (key === "Escape") return report(null);
    // An accent or an input method composes its text in the box.
    if (key === "Dead" || key === "Process") return editor.begin("");
    const isShortcut = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
    if ([...key].length > 1 || key === " " || isShortcut) return;
    event.preventDefault();
    editor.begin(key);
  }

  const commit = { label: "Review and commit edits…", keys: "Mod+S", isDisabled: edits.length === 0, run: review };
  const shownFailure = failure ?? task.failure;
  const isEditable = whyReadOnly(rules) === null;
  const additions: Additions = {
    isEditable,
    isBusy: isRefreshing,
    commands: [...commands.groups, [{ ...commit, isOfView: true, isOutOfMenu: true }]],
    notice: showsOnlyEdits ? <span className="muted truncate">Edited rows, in the order of editing</span> : null,
    onArrange: () => setShowsOnlyEdits(false),
    onKeyDown,
    onDoubleClick: isEditable ? () => editor.begin() : undefined,
    tools: (
      <EditTools
        {...{ rules, draft, commands }}
        hasSelection={grid.selection !== null}
        explain={(reason) => report(refused(reason))}
      />
    ),
    overCells: editor.typing && <CellEditor editing={editor} grid={grid} checks={checks} onReview={review} />,
    below: (
      <>
        <FailureNote failure={shownFailure} action={<Button onPress={() => report(null)}>Dismiss</Button>} />
        <DraftNotes table={table} draft={draft} />
        {edits.length > 0 && (
          <EditBar
            {...{ edits, showsOnlyEdits }}
            branch={of.branch}
            problems={checks.problems}
            isWorking={draft.phase === "staging"}
            onShowOnlyEdits={setShowsOnlyEdits}
            onShowProblems={() => showProblems(checks.problems)}
            onDiscard={discard}
            onReview={review}
          />
        )}
      </>
    ),
  };

  return <Explorer {...look} view={view} grid={grid} memory={memory} additions={additions} />;
}
