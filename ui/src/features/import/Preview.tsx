// The first rows as they will be imported, with the questions and notes that the files raise.
import { ChevronDown, FileX } from "lucide-react";
import type { ReactNode } from "react";
import { Button as AriaButton } from "react-aria-components";
import type { Column, Question } from "../../backend/model";
import { ask } from "../../kit/ask";
import { Button } from "../../kit/Button";
import { Radios } from "../../kit/fields";
import { formatCount, plural } from "../../kit/format";
import { Grid } from "../../kit/grid/Grid";
import { pageSource } from "../../kit/grid/source";
import { ActionMenu } from "../../kit/Menu";
import { Empty, FailureNote, Loading, Note, Notes } from "../../kit/states";
import { COMMON_TYPES } from "../../kit/sqlTypes";
import { AMBIGUITIES } from "./ReadSettings";
import type { Plan } from "./usePlan";

export function Preview({ plan, importFailure }: { plan: Plan; importFailure: Error | null }): ReactNode {
  const { preview, failure } = plan;
  if (!preview) {
    if (!failure) return <Loading label="Reading the whole file, to be sure of each column’s type…" />;
    return (
      <div className="pane">
        <div className="inset">
          <FailureNote failure={failure} />
        </div>
        <Empty icon={FileX} title="Nothing to preview">
          Nothing was written. Change how the file is read or where it goes, or pick another file.
        </Empty>
      </div>
    );
  }

  const { columns, firstRows, rowCount, questions, notes, missingColumns, extraColumns } = preview.inspection;
  const shown = firstRows.rows.length;
  const rows = shown < rowCount ? `First ${formatCount(shown)} of ${plural(rowCount, "row")}` : plural(rowCount, "row");
  const firstOfEachKind = questions.filter(
    (question) => questions.find(({ about }) => about === question.about) === question,
  );
  return (
    <div className="pane">
      <div className="inset stack ruled">
        <FailureNote failure={failure ?? importFailure} />
        {plan.isRemembered && <Note>The choices are those of the last file with these columns.</Note>}
        {firstOfEachKind.map((question) => (
          <Ask key={question.about} question={question} plan={plan} />
        ))}
        {extraColumns.length > 0 && <ExtraColumns names={extraColumns} plan={plan} />}
        {missingColumns.length > 0 && <Note>In the table but not in the file: {missingColumns.join(", ")}</Note>}
        <Notes notes={notes} />
      </div>
      <div className="pane" data-outdated={failure !== null || plan.isInspecting}>
        <Grid
          label="Preview"
          source={pageSource(["preview", preview.readAt], columns, firstRows)}
          keyColumns={plan.keyColumns}
          typeControl={plan.into === "new" ? (column) => <TypeMenu column={column} plan={plan} /> : undefined}
          summary={`${rows} · ${plural(columns.length, "column")}`}
          empty={<p className="placeholder muted">The file has column names but no rows.</p>}
        />
      </div>
    </div>
  );
}

function Ask({ question: { about, column, line, example }, plan }: { question: Question; plan: Plan }): ReactNode {
  const { question, answers } = AMBIGUITIES[about];
  const buttons = answers.map(({ id, label }) => (
    <Button key={id} onPress={() => plan.change({ read: { ...plan.read, [about]: id } })}>
      {label}
    </Button>
  ));
  return (
    <Note tone="warning" action={<div className="row">{buttons}</div>}>
      <strong>{question}</strong>
      <p>
        <code>{example}</code> in column {column}, line {formatCount(line)}, can be read both ways.
      </p>
    </Note>
  );
}

function ExtraColumns({ names, plan }: { names: string[]; plan: Plan }): ReactNode {
  const choice = (
    <Radios
      look="segments"
      label="Columns that the table lacks"
      value={plan.extraColumns === "refuse" ? null : plan.extraColumns}
      onChange={(extraColumns) => plan.change({ extraColumns })}
      choices={[
        { id: "add", label: "Add to the table" },
        { id: "skip", label: "Leave out" },
      ]}
    />
  );
  return (
    <Note tone={plan.extraColumns === "refuse" ? "warning" : "info"} action={choice}>
      <strong>The table lacks {plural(names.length, "column")} of the file</strong>
      <p>{names.join(", ")}</p>
    </Note>
  );
}

function TypeMenu({ column: { name, sqlType }, plan }: { column: Column; plan: Plan }): ReactNode {
  const { read, change } = plan;
  const others = Object.fromEntries(Object.entries(read.types).filter(([column]) => column !== name));
  const chosen = Object.hasOwn(read.types, name) ? read.types[name] : undefined;
  const choose = (type: string): void => change({ read: { ...read, types: { ...others, [name]: type } } });
  const askForType = (): void =>
    void ask({
      title: `Type of ${name}`,
      explanation: "Any Paimon type, as SQL spells it. Every value in the file has to fit it exactly.",
      input: { label: "Type", initial: chosen ?? sqlType },
      verb: "Use this type",
      act: choose,
    });
  const actions = [
    ...(chosen ? [{ label: "As detected", run: () => change({ read: { ...read, types: others } }) }] : []),
    ...COMMON_TYPES.map((type) => ({ label: type, run: () => choose(type) })),
    { label: "Another type…", run: askForType },
  ];
  const label = `Type of ${name}: ${chosen ?? sqlType}`;
  return (
    <ActionMenu label={label} actions={actions}>
      <AriaButton className="grid-type type-menu" aria-label={label}>
        <span className="truncate">{chosen ?? sqlType}</span>
        <ChevronDown />
      </AriaButton>
    </ActionMenu>
  );
}
