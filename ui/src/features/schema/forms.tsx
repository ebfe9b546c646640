// The forms that change a column, an option or the table's comment.
import { useState, type ReactNode } from "react";
import type { BranchId, Column, SchemaEdit } from "../../backend/model";
import { showDialog } from "../../kit/Dialog";
import { Checkbox, Select, SuggestField, TextField } from "../../kit/fields";
import { COMMON_TYPES } from "../../kit/sqlTypes";
import { AlterDialog, type Altering } from "./AlterDialog";
import { editsFor, formOf, type ColumnForm } from "./columnEdits";

/** Adds one, where there is no `column`. */
export function editColumn(of: BranchId, columns: Column[], column?: Column): void {
  void showDialog((close) => <ColumnDialog {...{ of, close, columns, column }} />);
}

function ColumnDialog({ columns, column, ...altering }: Altering & { columns: Column[]; column?: Column }): ReactNode {
  const [form, setForm] = useState(() => formOf(columns, column));
  const field = <K extends keyof ColumnForm>(name: K) => ({
    value: form[name],
    onChange: (value: ColumnForm[K]) => setForm((filled) => ({ ...filled, [name]: value })),
  });
  const places = [null, ...columns.filter((each) => each !== column).map(({ name }) => name)];
  return (
    <AlterDialog
      {...altering}
      title={column ? `Edit column ${column.name}` : "Add a column"}
      edits={editsFor(form, columns, column)}
    >
      <div className="form-pairs">
        <TextField label="Name" {...field("name")} autoFocus />
        <SuggestField label="Type" names={COMMON_TYPES} {...field("sqlType")} />
        <TextField label="Default" placeholder="None" {...field("default")} />
        <Select
          label="Place"
          choices={places.map((name, place) => ({ id: `${place}`, label: name === null ? "First" : `After ${name}` }))}
          value={`${places.indexOf(form.after)}`}
          onChange={(place) => field("after").onChange(places[Number(place)] ?? null)}
        />
      </div>
      <TextField label="Comment" placeholder="What it holds, and in which unit" {...field("comment")} />
      <Checkbox label="Allow NULL" {...field("nullable")} />
    </AlterDialog>
  );
}

export function dropColumn(of: BranchId, column: string): void {
  const explanation = `Its values go from every row of ${of.branch}. Earlier commits still have them.`;
  confirm(of, `Drop column ${column}`, explanation, { kind: "drop", column });
}

export function resetOption(of: BranchId, key: string): void {
  confirm(of, `Reset option ${key}`, "Paimon’s default applies again.", { kind: "setOption", key, value: null });
}

function confirm(of: BranchId, title: string, explanation: string, edit: SchemaEdit): void {
  void showDialog((close) => (
    <AlterDialog {...{ of, close, title }} edits={[edit]} isDangerous>
      <p className="muted">{explanation}</p>
    </AlterDialog>
  ));
}

/** Adds one, where there is no `option`. */
export function editOption(of: BranchId, option?: [string, string]): void {
  void showDialog((close) => <OptionDialog {...{ of, close, option }} />);
}

function OptionDialog({ option, ...altering }: Altering & { option?: [string, string] }): ReactNode {
  const [key, setKey] = useState(option?.[0] ?? "");
  const [value, setValue] = useState(option?.[1] ?? "");
  const isReady = key.trim() !== "" && value !== (option?.[1] ?? "");
  return (
    <AlterDialog
      {...altering}
      title={option ? `Edit option ${key}` : "Set an option"}
      edits={isReady ? [{ kind: "setOption", key: key.trim(), value }] : []}
    >
      {!option && (
        <TextField label="Option" placeholder="snapshot.time-retained" value={key} onChange={setKey} autoFocus />
      )}
      <TextField label="Value" value={value} onChange={setValue} autoFocus={option !== undefined} />
    </AlterDialog>
  );
}

export function editComment(of: BranchId, stored: string): void {
  void showDialog((close) => <CommentDialog {...{ of, close, stored }} />);
}

function CommentDialog({ stored, ...altering }: Altering & { stored: string }): ReactNode {
  const [comment, setComment] = useState(stored);
  const edits: SchemaEdit[] = comment === stored ? [] : [{ kind: "setComment", comment }];
  return (
    <AlterDialog {...altering} title="Describe the table" edits={edits}>
      <TextField
        label="Comment"
        placeholder="What one row stands for"
        value={comment}
        onChange={setComment}
        autoFocus
      />
    </AlterDialog>
  );
}
