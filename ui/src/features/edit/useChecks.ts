// Keeps a draft's values checked, and spelled as they will be stored.
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { CheckedValue, TypedValue } from "../../backend/model";
import type { Value } from "../../kit/grid/source";
import { Checker, type Problems } from "./Checker";
import { draftOf, updateDraft } from "./drafts";
import { typedValues, type Edit } from "./edits";
import type { EditedTable } from "./EditedTable";

export interface Checks {
  problems: Problems;
  verdictOn: (column: number, text: Value) => CheckedValue | undefined;
  check: (values: TypedValue[]) => Promise<void>;
  /** Checks the draft as it is now. */
  checkDraft: () => Promise<Problems>;
}

export function useChecks(table: EditedTable, edits: Edit[], onFailure: (thrown: unknown) => void): Checks {
  const { of, key } = table;
  // The box is replaced whenever the checker has learnt something.
  const [known, setKnown] = useState(() => ({ checker: new Checker({ table: of.table, version: table.version }) }));
  const { checker } = known;

  async function check(values: TypedValue[]): Promise<void> {
    if (await checker.check(values)) setKnown({ checker });
  }

  async function checkDraft(): Promise<Problems> {
    await check(typedValues(draftOf(of).edits));
    const present = draftOf(of).edits;
    const respelled = checker.respelled(present);
    if (respelled !== present) updateDraft(of, { edits: respelled });
    return checker.problems(respelled, key);
  }

  const follow = useEffectEvent(() => void checkDraft().catch(onFailure));
  useEffect(() => {
    const timer = edits.length > 0 ? setTimeout(follow) : undefined;
    return () => clearTimeout(timer);
  }, [edits]);

  const problems = useMemo(() => known.checker.problems(edits, key), [known, edits, key]);
  return { problems, check, checkDraft, verdictOn: (column, text) => checker.verdictOn(column, text) };
}
