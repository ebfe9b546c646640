// A table that allows every edit, and takes any number in its numeric columns.
import type { CheckedValue, TypedValue } from "../../src/backend/model";
import type { FakeBackend, Handlers } from "../fakeBackend";
import { ORDER_COLUMNS } from "../fixtures";

function check({ column, text }: TypedValue): CheckedValue {
  const { name, isNumeric } = ORDER_COLUMNS[column]!;
  if (text === null) return column === 0 ? { kind: "unfit", reason: `${name} needs a value.` } : { kind: "fits", text };
  if (!isNumeric) return { kind: "fits", text };
  if (Number.isNaN(Number(text))) return { kind: "unfit", reason: `'${text}' is not a number.` };
  return { kind: "fits", text: Number(text).toFixed(name === "amount" ? 2 : 0) };
}

export default (backend: FakeBackend): Handlers => ({
  edit_rules: () => ({ insert: null, update: null, delete: null, columns: [] }),
  check_values: ({ values }) => values.map(check),
  find_stale_edits: () => [],
  edit_rows: () => backend.staged(),
});
