// Turns a filled-in column form into the edits that the backend takes.
import type { Column, SchemaEdit } from "../../backend/model";

export interface ColumnForm {
  name: string;
  sqlType: string;
  nullable: boolean;
  default: string;
  comment: string;
  /** The column before it; null at the front. */
  after: string | null;
}

/** Of a new column, where there is no `column`. */
export function formOf(columns: Column[], column?: Column): ColumnForm {
  const after = columns[(column ? columns.indexOf(column) : columns.length) - 1]?.name ?? null;
  const { name = "", sqlType = "STRING", nullable = true } = column ?? {};
  return { name, sqlType, nullable, default: column?.default ?? "", comment: column?.comment ?? "", after };
}

export function editsFor(form: ColumnForm, columns: Column[], stored?: Column): SchemaEdit[] {
  const was = formOf(columns, stored);
  const [name, sqlType] = [form.name === was.name ? form.name : form.name.trim(), form.sqlType.trim()];
  if (name === "" || sqlType === "") return [];
  const { nullable, comment, after } = form;
  const fallback = form.default === "" ? null : form.default;
  const move: SchemaEdit[] = after === was.after ? [] : [{ kind: "move", column: name, after }];
  if (!stored) {
    const column = { name, sqlType, nullable, isNumeric: false, default: fallback, comment: comment || null };
    return [{ kind: "add", column }, ...move];
  }
  const edits: (SchemaEdit | false)[] = [
    name !== was.name && { kind: "rename", column: was.name, to: name },
    sqlType !== was.sqlType && { kind: "retype", column: name, sqlType },
    nullable !== was.nullable && { kind: "setNullable", column: name, nullable },
    form.default !== was.default && { kind: "setDefault", column: name, default: fallback },
    comment !== was.comment && { kind: "describe", column: name, comment },
  ];
  return [...edits.filter((edit) => edit !== false), ...move];
}
