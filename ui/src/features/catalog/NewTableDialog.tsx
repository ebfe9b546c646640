// The form for a new, empty table: its name, columns, key and partitions.
import { useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { Manage, TableId } from "../../backend/model";
import { read } from "../../backend/queries";
import { useTask } from "../../backend/tasks";
import { tableName } from "../../backend/versions";
import { Button, IconButton } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { Checkbox, choicesOf, Select, SuggestField, TextField } from "../../kit/fields";
import { COMMON_TYPES } from "../../kit/sqlTypes";
import { FailureNote } from "../../kit/states";
import { announce } from "../workspace/announcements";
import { openTable, type Place } from "../workspace/tabs";
import { showNew } from "./catalogs";

interface Draft {
  id: number;
  name: string;
  sqlType: string;
  isRequired: boolean;
  isKey: boolean;
  isPartition: boolean;
}

const BLANK: Draft = { id: 0, name: "", sqlType: "STRING", isRequired: false, isKey: false, isPartition: false };

export function createTable(place: Place): void {
  void showDialog((close) => <NewTableDialog place={place} close={close} />);
}

function requestFor(table: TableId, drafts: Draft[]): Manage {
  const named = drafts.map((draft) => ({ ...draft, name: draft.name.trim() })).filter(({ name }) => name !== "");
  return {
    kind: "createTable",
    table,
    columns: named.map(({ name, sqlType, isRequired, isKey }) => ({
      name,
      sqlType: sqlType.trim(),
      nullable: !isRequired && !isKey,
      isNumeric: false,
      comment: null,
      default: null,
    })),
    primaryKey: named.filter(({ isKey }) => isKey).map(({ name }) => name),
    partitionKeys: named.filter(({ isPartition }) => isPartition).map(({ name }) => name),
  };
}

function NewTableDialog({ place, close }: { place: Place; close: () => void }): ReactNode {
  const { catalog } = place;
  const databases = useQuery(read("list_databases", { catalog }));
  const [chosen, setChosen] = useState(place.database ?? null);
  const [name, setName] = useState("");
  const [drafts, setDrafts] = useState([{ ...BLANK, name: "id", sqlType: "BIGINT", isKey: true }]);
  const task = useTask();
  const database = chosen ?? databases.data?.[0] ?? null;
  // A column with no name is left out, unless that would silently lose a key or a partition.
  const isUnnamed = ({ name, isKey, isPartition }: Draft): boolean => name.trim() === "" && (isKey || isPartition);
  const isReady = database !== null && name.trim() !== "" && !drafts.some(isUnnamed);

  function submit(): void {
    if (!isReady || task.job) return;
    const table = { catalog, database, table: name.trim() };
    void task.run("Creating the table", async (options) => {
      await call("manage", requestFor(table, drafts), options);
      showNew(table);
      openTable(table);
      announce(`Created table ${tableName(table)}`);
      close();
    });
  }

  return (
    <Dialog
      title="New table"
      subtitle={`in ${catalog}`}
      size="medium"
      onDismiss={close}
      onSubmit={submit}
      footer={
        <>
          <Button onPress={() => close()}>Cancel</Button>
          <Button type="submit" look="primary" isDisabled={!isReady} isPending={task.job !== undefined}>
            Create table
          </Button>
        </>
      }
    >
      <div className="field-pairs">
        <Select
          label="Database"
          placeholder="Create a database first"
          choices={choicesOf(databases.data ?? [])}
          value={database}
          onChange={setChosen}
        />
        <TextField label="Table name" value={name} onChange={setName} autoFocus />
      </div>
      <div className="new-columns" role="group" aria-label="Columns">
        {["Column", "Type", "Key", "Required", "Partition", ""].map((heading) => (
          <span key={heading} className="heading" aria-hidden>
            {heading}
          </span>
        ))}
        {drafts.map((draft, index) => (
          <ColumnFields
            key={draft.id}
            draft={draft}
            number={index + 1}
            problem={isUnnamed(draft) ? "Name this column." : undefined}
            onChange={(change) =>
              setDrafts((all) => all.map((each) => (each.id === draft.id ? { ...each, ...change } : each)))
            }
            onRemove={drafts.length > 1 ? () => setDrafts(drafts.toSpliced(index, 1)) : undefined}
          />
        ))}
      </div>
      <div className="row">
        <Button icon={Plus} onPress={() => setDrafts([...drafts, { ...BLANK, id: drafts.at(-1)!.id + 1 }])}>
          Add column
        </Button>
        <span className="muted">A key identifies each row, so that merges can match rows.</span>
      </div>
      <FailureNote failure={task.failure ?? databases.error} />
    </Dialog>
  );
}

interface ColumnProps {
  draft: Draft;
  number: number;
  problem: string | undefined;
  onChange: (change: Partial<Draft>) => void;
  onRemove: (() => void) | undefined;
}

function ColumnFields({ draft, number, problem, onChange, onRemove }: ColumnProps): ReactNode {
  const { name, sqlType, isKey, isRequired, isPartition } = draft;
  const column = `Column ${number}`;
  return (
    <>
      <TextField
        isLabelHidden
        label={`${column} name`}
        value={name}
        problem={problem}
        onChange={(name) => onChange({ name })}
        autoFocus={draft.id > 0}
      />
      <SuggestField
        isLabelHidden
        label={`${column} type`}
        names={COMMON_TYPES}
        value={sqlType}
        onChange={(sqlType) => onChange({ sqlType })}
      />
      <Checkbox
        isLabelHidden
        label={`${column} is in the key`}
        value={isKey}
        onChange={(isKey) => onChange({ isKey })}
      />
      <Checkbox
        isLabelHidden
        label={`${column} is required`}
        value={isRequired || isKey}
        isDisabled={isKey}
        onChange={(isRequired) => onChange({ isRequired })}
      />
      <Checkbox
        isLabelHidden
        label={`${column} partitions the table`}
        value={isPartition}
        onChange={(isPartition) => onChange({ isPartition })}
      />
      <IconButton icon={X} label={`Remove column ${number}`} isDisabled={!onRemove} onPress={onRemove} />
    </>
  );
}
