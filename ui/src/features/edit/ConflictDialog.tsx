// Shows each edit that clashes with someone else's change beside that change, and asks which to keep.
import { useState, type ReactNode } from "react";
import { tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { Radios } from "../../kit/fields";
import { formatCount, plural } from "../../kit/format";
import { CellText } from "../../kit/grid/cells";
import type { Value } from "../../kit/grid/source";
import { BranchBadge } from "../../kit/VersionBadge";
import type { Choice, Conflict } from "./conflicts";
import type { EditedTable } from "./EditedTable";
import { typedColumns } from "./edits";

type Choices = Map<number, Choice>;

const MOST_LISTED = 50;

/** Resolves to null if the user goes back to the grid. */
export function askAboutConflicts(table: EditedTable, conflicts: Conflict[]): Promise<Choices | null> {
  return showDialog((close) => <ConflictDialog table={table} conflicts={conflicts} close={close} />);
}

interface Props {
  table: EditedTable;
  conflicts: Conflict[];
  close: (choices: Choices | null) => void;
}

function ConflictDialog({ table, conflicts, close }: Props): ReactNode {
  const [choices, setChoices] = useState<Choices>(new Map());
  const chooseAll = (choice: Choice): void =>
    setChoices(
      new Map(conflicts.filter(({ kept }) => kept || choice === "theirs").map(({ edit }) => [edit.id, choice])),
    );
  return (
    <Dialog
      title={`${plural(conflicts.length, "edit")} in conflict`}
      subtitle={
        <>
          {tableName(table.of.table)} on <BranchBadge branch={table.of.branch} />
        </>
      }
      size="large"
      onDismiss={() => close(null)}
      onSubmit={() => choices.size > 0 && close(choices)}
      footer={
        <>
          <span className="muted fill" role="status">
            {formatCount(choices.size)} of {formatCount(conflicts.length)} chosen
          </span>
          <Button onPress={() => close(null)}>Back to the grid</Button>
          <Button type="submit" look="primary" isDisabled={choices.size === 0}>
            Continue
          </Button>
        </>
      }
    >
      <div className="inset row ruled">
        <p className="fill">These edits do not match what the table holds now. Nothing has been committed.</p>
        <Button onPress={() => chooseAll("mine")}>Keep all mine</Button>
        <Button onPress={() => chooseAll("theirs")}>Drop all mine</Button>
      </div>
      <ol className="edit-conflicts" aria-label="Conflicts">
        {conflicts.slice(0, MOST_LISTED).map((conflict) => (
          <ConflictItem
            key={conflict.edit.id}
            table={table}
            conflict={conflict}
            choice={choices.get(conflict.edit.id) ?? null}
            onChoose={(choice) => setChoices(new Map(choices).set(conflict.edit.id, choice))}
          />
        ))}
        {conflicts.length > MOST_LISTED && (
          <li className="muted">{formatCount(conflicts.length - MOST_LISTED)} more follow once these are settled.</li>
        )}
      </ol>
    </Dialog>
  );
}

interface ItemProps {
  table: EditedTable;
  conflict: Conflict;
  choice: Choice | null;
  onChoose: (choice: Choice) => void;
}

function ConflictItem({ table: { key, names }, conflict, choice, onChoose }: ItemProps): ReactNode {
  const { edit, reason, stored, kept } = conflict;
  const { before, after } = edit;
  const row = (before ?? after)!;
  const naming = key.length > 0 ? key : [0, 1, 2].slice(0, names.length);
  const title = naming.map((column) => `${names[column]} ${row[column]?.slice(0, 60) ?? "NULL"}`).join(", ");
  const mine = before ? typedColumns(edit) : [];
  const theirs = stored ? typedColumns({ before: row, after: stored }) : [];
  const differing = [...new Set([...mine, ...theirs])].sort((a, b) => a - b);

  const cell = (cells: Value[] | null, column: number, isChanged: boolean, absent: string): ReactNode => {
    const text = cells && <CellText cell={cells[column] ?? null} />;
    return <td>{!cells ? <i className="muted">{absent}</i> : isChanged ? <mark>{text}</mark> : text}</td>;
  };

  return (
    <li>
      <div className="row">
        <div className="fill">
          <strong>{title}</strong>
          <p className="muted">{reason}</p>
        </div>
        <Radios<Choice>
          label={`What to do with ${title}`}
          look="segments"
          value={choice}
          onChange={onChoose}
          choices={[
            ...(kept ? [{ id: "mine" as const, label: kept.label }] : []),
            { id: "theirs", label: "Drop my edit" },
          ]}
        />
      </div>
      {differing.length > 0 && (
        <table className="listing selectable" aria-label={`Cells of ${title}`}>
          <thead>
            <tr>
              {["Column", "When you edited", "In the table now", "Yours"].map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {differing.map((column) => (
              <tr key={column}>
                <th scope="row">{names[column]}</th>
                {cell(before, column, false, "no row")}
                {cell(stored, column, theirs.includes(column), "no such row")}
                {before && after && !mine.includes(column)
                  ? cell(null, column, false, "not edited")
                  : cell(after, column, true, "deleted")}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </li>
  );
}
