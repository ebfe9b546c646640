// Runs a script a statement at a time. Each write waits for its review; an error or a discard stops the rest.
import { useEffect, useRef, useState } from "react";
import { call, Failure, releaseRows } from "../../backend/call";
import type { SqlStatement } from "../../backend/model";
import { useTask, type Job } from "../../backend/tasks";
import { settle, type Settled } from "../review/ReviewPanel";
import { stage } from "../review/stage";
import { updateTab, type QueryTab } from "../workspace/tabs";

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

export function useScript(tab: QueryTab): Script {
  const task = useTask();
  const [steps, setSteps] = useState<Step[]>([]);
  const [skipped, setSkipped] = useState(0);
  const held = useRef<Step[]>([]);
  const isRunning = useRef(false);
  useEffect(() => () => release(held.current), []);

  function show(next: Step[]): void {
    held.current = next;
    setSteps(next);
  }

  async function runAll(script: string): Promise<void> {
    const title = `Running Query ${tab.number}`;
    const statements = (await task.run(title, (options) => call("split_sql", { script }, options))) ?? [];
    let { scope } = tab;
    for (const [index, statement] of statements.entries()) {
      const started = performance.now();
      const reply = await task.run(title, (options) =>
        stage((write) => call("run_sql", { statement, scope, write }, options)).catch((thrown) => {
          throw locate(Failure.from(thrown), statement, statements.length);
        }),
      );
      const millis = performance.now() - started;
      const result = reply && (await settle(reply.outcome));
      if (result) show([...held.current, { statement, millis, result }]);
      if (!reply || result?.kind === "discarded" || result?.kind === "conflicts")
        return setSkipped(statements.length - index - 1);
      if (JSON.stringify(reply.scope) !== JSON.stringify(scope)) updateTab(tab, { scope: reply.scope });
      scope = reply.scope;
    }
  }

  async function run(script: string): Promise<void> {
    if (isRunning.current || script.trim() === "") return;
    isRunning.current = true;
    release(held.current);
    show([]);
    setSkipped(0);
    await runAll(script);
    isRunning.current = false;
  }

  return { steps, skipped, failure: task.failure, job: task.job, run };
}

/** Among several statements, an error with no place of its own points at the one that failed. */
function locate(failure: Failure, statement: SqlStatement, statementCount: number): Failure {
  if (failure.position || failure.kind === "cancelled" || statementCount === 1) return failure;
  return new Failure({ kind: failure.kind, message: failure.message, hint: failure.hint, position: statement.start });
}

function release(steps: Step[]): void {
  for (const { result } of steps) if ("rows" in result) releaseRows(result.rows);
}
