// Turns the last import of a file with the same columns into the choices for this one.
import { call } from "../../backend/call";
import type { RememberedImport } from "../../backend/model";
import { headOf, MAIN, sameTable } from "../../backend/versions";
import { tableAt, versionInView, type Place } from "../workspace/tabs";
import type { Choices } from "./usePlan";

/** Null if the file was dropped somewhere else, or the table or branch of that import is gone. */
export async function choicesLike(last: RememberedImport, place: Place): Promise<Partial<Choices> | null> {
  const { target, ...same } = last;
  const { table } = target;
  const droppedOn = tableAt(place);
  if (droppedOn ? !sameTable(droppedOn, table) : place.catalog !== table.catalog) return null;
  const inView = versionInView(table).branch;
  const branch = droppedOn || inView !== MAIN ? inView : target.branch;
  return call("describe_table", { table, version: headOf(branch) }).then(
    () => ({
      ...same,
      into: "existing",
      database: table.database,
      existingName: table.table,
      branch,
      isRemembered: true,
    }),
    () => null,
  );
}
