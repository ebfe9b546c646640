// Brings one branch into another: the ways to do it, the rows that would change, and any conflicts.
import { ArrowRight, Equal } from "lucide-react";
import type { ReactNode } from "react";
import type { TableId } from "../../backend/model";
import { useTableInfo } from "../../backend/queries";
import { headOf, MAIN, tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { choicesOf, MultiSelect, Radios, type Choice } from "../../kit/fields";
import { plural } from "../../kit/format";
import { Empty, FailureNote, JobProgress, Note } from "../../kit/states";
import { BranchBadge } from "../../kit/VersionBadge";
import { pendingEditCount } from "../edit/drafts";
import { countOpen, type Sides } from "./choices";
import { Conflicts, SideChoice } from "./Conflicts";
import { ReviewBody, ReviewFooter } from "./ReviewParts";
import { usePromotion, type Method, type Promoting } from "./usePromotion";

interface Props {
  table: TableId;
  sides: Sides;
  close: () => void;
}

function promotionTitle({ source, target }: Sides): string {
  return source === MAIN ? `Update ${target} from main` : `Promote ${source} to ${target}`;
}

export function PromoteDialog({ table, sides, close }: Props): ReactNode {
  const promoting = usePromotion(table, sides, close);
  const { method, staging, reviewing, conflicts, choices, attempt } = promoting;
  const { review } = reviewing;
  const unsaved = pendingEditCount(table, sides.source);
  const open = conflicts ? countOpen(conflicts, choices) : 0;

  function dismiss(): void {
    // A commit under way may already be published, so the dialog stays to tell how it ended.
    if (reviewing.task.job) return reviewing.task.job.cancel();
    promoting.drop();
    close();
  }

  const footer = review ? (
    <>
      {conflicts && (
        <Button isDisabled={reviewing.task.job !== undefined} onPress={promoting.drop}>
          Back to conflicts
        </Button>
      )}
      <ReviewFooter review={review} reviewing={reviewing} takesFocus={conflicts !== null} onDiscard={dismiss} />
    </>
  ) : (
    <>
      <span className="muted fill" role="status">
        {conflicts && (open > 0 ? `${plural(open, "conflict")} still to settle` : "Every conflict is settled")}
      </span>
      <Button onPress={dismiss}>Cancel</Button>
      {conflicts && (
        <Button type="submit" look="primary" isDisabled={open > 0} isPending={staging.job !== undefined}>
          Review merge
        </Button>
      )}
    </>
  );

  return (
    <Dialog
      title={promotionTitle(sides)}
      size="large"
      subtitle={
        <>
          {tableName(table)} <BranchBadge branch={sides.source} /> <ArrowRight role="img" aria-label="into" />
          <BranchBadge branch={sides.target} />
        </>
      }
      onDismiss={dismiss}
      onSubmit={review ? reviewing.commit : () => conflicts && open === 0 && attempt("merge")}
      footer={footer}
    >
      <div className="inset stack ruled methods" inert={reviewing.task.job !== undefined}>
        <Radios
          label="How to bring it in"
          choices={methodsOf(sides, promoting)}
          value={method}
          onChange={promoting.pick}
        />
        {method === "merge" && <MatchColumns table={table} branch={sides.target} promoting={promoting} />}
        {unsaved > 0 && (
          <Note>
            Your unsaved edits to {plural(unsaved, "row")} on {sides.source} are not part of this. Commit them first if
            they should be.
          </Note>
        )}
      </div>
      <Result sides={sides} promoting={promoting} />
    </Dialog>
  );
}

function methodsOf({ source, target }: Sides, { obstacle }: Promoting): Choice<Method>[] {
  return [
    {
      id: "fastForward",
      label: "Fast-forward",
      description: obstacle
        ? `Not possible: ${obstacle}.`
        : `Adds the commits of ${source} to ${target}, one by one, as they are.`,
      isDisabled: obstacle !== null,
    },
    {
      id: "merge",
      label: "Merge",
      description: `One new commit keeps the changes of both ${source} and ${target}, and you choose wherever they changed the same cell.`,
    },
    {
      id: "replace",
      label: "Replace",
      description: `One new commit makes ${target} read exactly as ${source}, which undoes what only ${target} changed.`,
    },
  ];
}

function Result({ sides, promoting }: { sides: Sides; promoting: Promoting }): ReactNode {
  const { method, staging, reviewing, conflicts, choices, setChoices, attempt } = promoting;
  const { job, failure } = staging;
  const retry = <Button onPress={() => attempt(method)}>Try again</Button>;
  if (reviewing.review) return <ReviewBody review={reviewing.review} reviewing={reviewing} retry={retry} />;
  if (promoting.isIdle) {
    return (
      <Empty icon={Equal} title="Nothing to bring in">
        {sides.target} already has everything that {sides.source} would give it.
      </Empty>
    );
  }
  if (conflicts) {
    return (
      <>
        <div className="inset stack review-notes">
          <FailureNote failure={failure} />
        </div>
        <Conflicts key={conflicts.id} rows={conflicts} sides={sides} choices={choices} onChange={setChoices} />
      </>
    );
  }
  // A column that one side dropped and the other changed is a refusal, which only a choice for all gets past.
  const isSchemaClash = method === "merge" && failure?.hint?.includes("in favour of");
  return (
    <div className="placeholder">
      {job && <JobProgress job={job} />}
      <FailureNote failure={failure} />
      {isSchemaClash ? (
        <div className="row">
          <span className="muted">Wherever they disagree, keep</span>
          <SideChoice label="Keep for all" sides={sides} value={null} onChange={(all) => attempt("merge", { all })} />
        </div>
      ) : (
        failure && retry
      )}
    </div>
  );
}

/** Only a table with no primary key has to be told what identifies a row. */
function MatchColumns(props: { table: TableId; branch: string; promoting: Promoting }): ReactNode {
  const info = useTableInfo(props.table, headOf(props.branch)).data;
  if (!info || info.primaryKey.length > 0) return null;
  return (
    <MultiSelect
      label="This table has no key. Match rows by"
      placeholder="All their values"
      choices={choicesOf(info.columns.map(({ name }) => name))}
      value={props.promoting.matchBy}
      onChange={props.promoting.setMatchBy}
    />
  );
}
