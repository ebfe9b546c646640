// Stages a promotion: as a fast-forward if that is possible, else as a merge, then as whatever the user picks.
import { useEffect, useRef, useState } from "react";
import { call, Failure, releaseRows, type CallOptions } from "../../backend/call";
import type { CellChoice, MergeChoices, Outcome, Promotion, RowSet, TableId } from "../../backend/model";
import { useTask, type Task } from "../../backend/tasks";
import { useStart } from "../../kit/useStart";
import { NO_CHOICES, type Choices, type Sides } from "./choices";
import { report, type Settled } from "./outcomes";
import { stage } from "./stage";
import { discardReview, useReview, type Reviewing } from "./useReview";

export type Method = Promotion["kind"];

export interface Promoting {
  method: Method;
  /** Why there can be no fast-forward. */
  obstacle: string | null;
  staging: Task;
  reviewing: Reviewing;
  /** The backend found nothing to commit. */
  isIdle: boolean;
  conflicts: RowSet | null;
  choices: Choices;
  setChoices: (choices: Choices) => void;
  /** The columns that identify a row of a table with no key. */
  matchBy: string[];
  setMatchBy: (columns: string[]) => void;
  /** Conflicts come back as they were left. */
  pick: (method: Method) => void;
  attempt: (method: Method, changed?: Partial<MergeChoices>) => void;
  /** Discards what is staged or being staged. */
  drop: () => void;
}

export function usePromotion(table: TableId, sides: Sides, onDone: () => void): Promoting {
  const staging = useTask();
  const [method, setMethod] = useState<Method>("fastForward");
  const [obstacle, setObstacle] = useState<string | null>(null);
  const [isIdle, setIdle] = useState(false);
  const [conflicts, setConflicts] = useState<RowSet | null>(null);
  const [choices, setChoices] = useState(NO_CHOICES);
  // If the target moves, the backend lists only the conflicts that are new, so earlier choices are sent again.
  const [earlier, setEarlier] = useState<CellChoice[]>([]);
  const cells = [...earlier, ...choices.cells];
  const [matchBy, setMatchBy] = useState<string[]>([]);
  const reviewing = useReview(null, take);
  const latest = useRef(0);
  useEffect(() => () => void (conflicts && releaseRows(conflicts)), [conflicts]);

  function take(settled: Settled, sent = cells): void {
    if (settled.kind === "conflicts") {
      setEarlier(sent);
      setChoices(NO_CHOICES);
      return setConflicts(settled.rows);
    }
    report(settled);
    onDone();
  }

  function drop(): void {
    latest.current++;
    staging.job?.cancel();
    reviewing.discard();
  }

  async function attempt(wanted: Method, changed?: Partial<MergeChoices>): Promise<void> {
    drop();
    const number = latest.current;
    const isCurrent = (): boolean => number === latest.current;
    const merge = { all: choices.all, cells, key: matchBy, ...changed };
    setIdle(false);

    async function send(kind: Method, options: CallOptions): Promise<Outcome | undefined> {
      setMethod(kind);
      const method = kind === "merge" ? { kind, choices: merge } : { kind };
      try {
        return await stage((write) => call("promote", { table, ...sides, method, write }, options));
      } catch (thrown) {
        const failure = Failure.from(thrown);
        if (!isCurrent()) return undefined;
        if (kind !== "fastForward" || failure.kind !== "conflict") throw failure;
        // The card already says what was tried, so it needs only the cause.
        setObstacle(/': (.*)\. Nothing was changed/.exec(failure.message)?.[1] ?? failure.message);
        return send("merge", options);
      }
    }

    const outcome = await staging.run("Working out the changes", (options) => send(wanted, options));
    if (!outcome) return;
    if (!isCurrent()) return abandon(outcome);
    if (outcome.kind === "staged") reviewing.show(outcome.review);
    else if (outcome.kind === "written" && outcome.write.snapshotId === null) setIdle(true);
    else take(outcome, merge.cells);
  }

  useStart(() => attempt("fastForward"));

  function pick(picked: Method): void {
    if (picked !== "merge" || !conflicts) return void attempt(picked);
    drop();
    staging.clearFailure();
    setIdle(false);
    setMethod(picked);
  }

  /** Other columns give other conflicts, so the choices start afresh. */
  function changeMatchBy(key: string[]): void {
    setMatchBy(key);
    setConflicts(null);
    setChoices(NO_CHOICES);
    setEarlier([]);
    void attempt("merge", { ...NO_CHOICES, key });
  }

  return {
    method,
    obstacle,
    staging,
    reviewing,
    isIdle,
    conflicts: method === "merge" ? conflicts : null,
    choices,
    setChoices,
    matchBy,
    setMatchBy: changeMatchBy,
    pick,
    attempt: (wanted, changed) => void attempt(wanted, changed),
    drop,
  };
}

/** For an answer that comes after the user has moved on. */
function abandon(outcome: Outcome): void {
  if (outcome.kind === "staged") discardReview(outcome.review);
  if (outcome.kind === "conflicts") releaseRows(outcome.rows);
}
