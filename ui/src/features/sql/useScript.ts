// Runs a script a statement at a time. Each write waits for its review; an error or a discard stops the rest.
import { useEffect, useRef, useState } from "react";
import { call, Failure, releaseRows } from "../../backend/call";
import type { Outcome, SqlEngine, SqlScope, SqlStatement } from "../../backend/model";
import { useTask, type Job } from "../../backend/tasks";
import { plural } from "../../kit/format";
import { confirmDrop } from "../catalog/manage";
import type { Settled } from "../review/outcomes";
import { settle } from "../review/ReviewPanel";
import { stage } from "../review/stage";
import { followDrop } from "../workspace/following";
import { titleOf, updateTab, type QueryTab } from "../workspace/tabs";
import { droppedBy } from "./mentions";
import { positionOfQuoted } from "./positions";
import { recordRun } from "./runs";
import { statementsOf } from "./tokens";

export interface Step {
  statement: SqlStatement;
  millis: number;
  result: Settled;
}

export interface Script {
  steps: Step[];
  /** Statements after the one that stopped the script. */
  skipped: number;
  failure: Failure | null;
  job: Job | undefined;
  run: (text: string) => Promise<void>;
}

export function useScript(tab: QueryTab, engine: SqlEngine): Script {
  const task = useTask();
  const [steps, setSteps] = useState<Step[]>([]);
  const [skipped, setSkipped] = useState(0);
  const held = useRef<Step[]>([]);
  const isRunning = useRef(false);
  const isClosed = useRef(false);
  const title = `Running ${titleOf(tab)}`;
  useEffect(() => {
    isClosed.current = false;
    return () => {
      isClosed.current = true;
      release(held.current);
    };
  }, []);

  function add(step: Step): void {
    if (isClosed.current) return release([step]);
    held.current = [...held.current, step];
    setSteps(held.current);
  }

  /** Resolves to the scope for the next statement, or to null if the script stops here. */
  async function runOne(statement: SqlStatement, scope: SqlScope, isAlone: boolean): Promise<SqlScope | null> {
    const dropped = droppedBy(statementsOf(statement.text)[0]!.tokens, scope);
    if (dropped && !(await confirmDrop(dropped))) {
      add({ statement, millis: 0, result: { kind: "discarded" } });
      return null;
    }
    const started = performance.now();
    // A cancel can come too late for its statement, but must still stop those after it.
    let signal: AbortSignal | undefined;
    const reply = await task.run(title, (options) => {
      signal = options.signal;
      return stage((write) => call("run_sql", { statement, scope, write, engine }, options)).catch((thrown) => {
        throw locate(Failure.from(thrown), statement, isAlone);
      });
    });
    if (!reply) return null;
    const millis = performance.now() - started;
    const result = await settle(reply.outcome);
    add({ statement, millis, result });
    if (dropped) followDrop(dropped);

    const checkout = newBranchOf(reply.outcome, result);
    const next = checkout ? { ...reply.scope, checkout } : reply.scope;
    if (JSON.stringify(next) !== JSON.stringify(scope)) updateTab(tab, { scope: next });
    // After a commit to a new branch, the rest was written for another branch than the one it would now touch.
    const stops = result.kind === "discarded" || result.kind === "conflicts" || checkout || signal?.aborted;
    return stops || isClosed.current ? null : next;
  }

  /** Resolves to whether it ran to its end. */
  async function runAll(script: string): Promise<boolean> {
    const statements = await task.run(title, (options) => call("split_sql", { script }, options));
    let scope: SqlScope | null = tab.scope;
    for (const [index, statement] of (statements ?? []).entries()) {
      scope = await runOne(statement, scope, statements!.length === 1);
      if (scope) continue;
      setSkipped(statements!.length - index - 1);
      return held.current.length === statements!.length;
    }
    return statements !== undefined;
  }

  async function run(script: string): Promise<void> {
    if (isRunning.current || script.trim() === "") return;
    isRunning.current = true;
    release(held.current);
    held.current = [];
    setSteps([]);
    setSkipped(0);
    const startedMillis = Date.now();
    const isWhole = await runAll(script).finally(() => (isRunning.current = false));
    const millis = isWhole ? held.current.reduce((sum, step) => sum + step.millis, 0) : null;
    const outcome = isWhole ? describe(held.current.at(-1)?.result) : "did not finish";
    recordRun({ text: script.trim(), scope: tab.scope, engine, startedMillis, millis, outcome });
  }

  return { steps, skipped, failure: task.failure, job: task.job, run };
}

/** Where the review sent a write that was staged for another branch. */
function newBranchOf(staged: Outcome, result: Settled): SqlScope["checkout"] {
  if (staged.kind !== "staged" || result.kind !== "written") return null;
  const { table, branch } = result.write;
  return branch === staged.review.branch ? null : { table, branch };
}

function describe(result: Settled | undefined): string {
  if (result?.kind === "rows") return plural(result.rows.rowCount, "row");
  return result?.kind === "written" ? result.write.summary : (result?.kind ?? "done");
}

/** An error with no place of its own points at the name that it quotes or, among several, at its statement. */
function locate(failure: Failure, statement: SqlStatement, isAlone: boolean): Failure {
  const { kind, message, hint } = failure;
  if (failure.position || kind === "cancelled") return failure;
  const position = positionOfQuoted(statement, message) ?? (isAlone ? null : statement.start);
  return new Failure({ kind, message, hint, position });
}

function release(steps: Step[]): void {
  for (const { result } of steps) if ("rows" in result) releaseRows(result.rows);
}
