// Says, before a script runs, which tables it reads and writes, and on which branch.
import { useDeferredValue, useMemo, type ReactNode } from "react";
import type { SqlScope } from "../../backend/model";
import { MAIN, tableName } from "../../backend/versions";
import { BranchBadge } from "../../kit/VersionBadge";
import { mentionsIn, scopeAfter, type Mention } from "./mentions";
import { statementsOf } from "./tokens";

interface Touch {
  name: string;
  mention: Mention;
  /** A write that the backend refuses, since it would land on main while another table is on a branch. */
  needsBranch: boolean;
}

/** Each once, with the writes first. */
export function touchesOf(script: string, start: SqlScope): Touch[] {
  const touches = new Map<string, Touch>();
  let scope = start;
  for (const { tokens } of statementsOf(script)) {
    for (const mention of mentionsIn(tokens, scope)) {
      const { table, branch, past, use, namesBranch } = mention;
      const name = table.catalog === start.catalog ? tableName(table) : `${table.catalog}.${tableName(table)}`;
      const needsBranch = use === "write" && !namesBranch && branch !== (scope.checkout?.branch ?? MAIN);
      if (use !== "whole")
        touches.set(JSON.stringify([name, branch, past, use, needsBranch]), { name, mention, needsBranch });
    }
    scope = scopeAfter(tokens, scope);
  }
  return [...touches.values()].sort((a, b) => Number(b.mention.use === "write") - Number(a.mention.use === "write"));
}

export function Touched({ script, scope }: { script: string; scope: SqlScope }): ReactNode {
  const settled = useDeferredValue(script);
  const touches = useMemo(() => touchesOf(settled, scope), [settled, scope]);
  return (
    <ul className="touched" aria-label="Tables that running this touches">
      {touches.map(({ name, mention: { use, branch, past }, needsBranch }, index) => (
        <li key={index}>
          {use === "write" ? <strong>Writes</strong> : "Reads"} {name}{" "}
          {needsBranch ? (
            <span className="field-problem">but must name its branch, as in @branch(main)</span>
          ) : past === null ? (
            <>
              on <BranchBadge branch={branch} />
            </>
          ) : (
            <>
              as of <span className="badge tone-past">{past}</span>
            </>
          )}
        </li>
      ))}
    </ul>
  );
}
