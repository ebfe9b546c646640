// Stages a promotion, restore or revert, and deals with a refusal or conflicts on the way to its review.
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { releaseRows, type CallOptions } from "../../backend/call";
import type { MergeChoices, Outcome, Promotion, RowSet, TableId, WriteOptions } from "../../backend/model";
import { useTableInfo } from "../../backend/queries";
import { useTask } from "../../backend/tasks";
import { headOf, tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { choicesOf, MultiSelect, Radios } from "../../kit/fields";
import { FailureNote, JobProgress, Note } from "../../kit/states";
import { Conflicts, isResolved, NO_CHOICES, type Sides } from "./Conflicts";
import { settle } from "./ReviewPanel";
import { stage } from "./stage";

export interface Proposal {
  table: TableId;
  title: string;
  sides: Sides;
  /** Only a promotion has methods to choose from. */
  methodTitles?: Record<Promotion["kind"], string>;
  send: (write: WriteOptions, options: CallOptions, method: Promotion) => Promise<Outcome>;
}

type Fallback = "merge" | "replace";

export function ProposalDialog({ proposal, close }: { proposal: Proposal; close: () => void }): ReactNode {
  const { table, title, sides, methodTitles } = proposal;
  const task = useTask();
  const [tried, setTried] = useState<Promotion["kind"]>("fastForward");
  const [fallback, setFallback] = useState<Fallback>("merge");
  const [choices, setChoices] = useState<MergeChoices>(NO_CHOICES);
  const [conflicts, setConflicts] = useState<RowSet | null>(null);
  const [isInReview, setInReview] = useState(false);
  useEffect(() => () => void (conflicts && releaseRows(conflicts)), [conflicts]);

  async function attempt(method: Promotion): Promise<void> {
    setTried(method.kind);
    const outcome = await task.run("Working out the changes", (options) =>
      stage((write) => proposal.send(write, options, method)),
    );
    if (!outcome) return;
    setInReview(outcome.kind === "staged");
    const settled = await settle(outcome, methodTitles?.[method.kind] ?? title);
    setInReview(false);
    if (settled.kind === "conflicts") setConflicts(settled.rows);
    // After a discard, whoever chose a method or settled conflicts gets those choices back.
    else if (settled.kind !== "discarded" || method.kind === "fastForward") close();
  }

  const begin = useEffectEvent(() => void attempt({ kind: "fastForward" }));
  useEffect(() => {
    const timer = setTimeout(begin);
    return () => clearTimeout(timer);
  }, []);

  const isRefused = tried === "fastForward" && task.failure?.kind === "conflict";
  const canChoose = methodTitles !== undefined && (isRefused || tried !== "fastForward");
  const isBlocked = conflicts !== null && !isResolved(conflicts, choices);

  return (
    <Dialog
      title={title}
      subtitle={tableName(table)}
      size={conflicts ? "large" : "medium"}
      isHidden={isInReview}
      onDismiss={close}
      onSubmit={() => void attempt(fallback === "merge" ? { kind: "merge", choices } : { kind: "replace" })}
      footer={
        <>
          <span className="fill">{task.job && canChoose && <JobProgress job={task.job} />}</span>
          <Button onPress={() => close()}>{task.job || canChoose ? "Cancel" : "Back"}</Button>
          {canChoose && (
            <Button type="submit" look="primary" isDisabled={isBlocked} isPending={task.job !== undefined}>
              Review {fallback}
            </Button>
          )}
        </>
      }
    >
      {task.job && !canChoose && <JobProgress job={task.job} />}
      {isRefused && methodTitles ? (
        <Note tone="warning">{task.failure?.message}</Note>
      ) : (
        task.failure && (
          <div className={conflicts ? "inset" : undefined}>
            <FailureNote failure={task.failure} />
          </div>
        )
      )}
      {conflicts && (
        <Conflicts rows={conflicts} sides={sides} choices={choices} onChange={canChoose ? setChoices : undefined} />
      )}
      {canChoose && !conflicts && (
        <>
          <FallbackChoice sides={sides} value={fallback} onChange={setFallback} />
          {fallback === "merge" && (
            <MatchColumns proposal={proposal} value={choices.key} onChange={(key) => setChoices({ ...choices, key })} />
          )}
        </>
      )}
    </Dialog>
  );
}

function FallbackChoice(props: { sides: Sides; value: Fallback; onChange: (value: Fallback) => void }): ReactNode {
  const { source, target } = props.sides;
  return (
    <Radios
      label="What you can do instead"
      value={props.value}
      onChange={props.onChange}
      choices={[
        {
          id: "merge",
          label: "Merge",
          description: `Keeps the changes of both ${source} and ${target}, and asks you wherever they changed the same cell.`,
        },
        {
          id: "replace",
          label: "Replace",
          description: `Makes ${target} read exactly as ${source}; what only ${target} changed is undone, but stays in its history.`,
        },
      ]}
    />
  );
}

/** Only a table with no primary key has to be told what identifies a row. */
function MatchColumns(props: { proposal: Proposal; value: string[]; onChange: (key: string[]) => void }): ReactNode {
  const { proposal, ...field } = props;
  const info = useTableInfo(proposal.table, headOf(proposal.sides.target)).data;
  if (!info || info.primaryKey.length > 0) return null;
  const choices = choicesOf(info.columns.map(({ name }) => name));
  return (
    <MultiSelect
      {...field}
      label="This table has no key. Match rows by"
      placeholder="All their values"
      choices={choices}
    />
  );
}
