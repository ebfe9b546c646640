// Where imported rows go: a new table with its key and partitions, or a branch of an existing one.
import type { ReactNode } from "react";
import type { ImportMode } from "../../backend/model";
import { useCatalogNames, useHistory } from "../../backend/queries";
import { MAIN } from "../../backend/versions";
import { choicesOf, MultiSelect, Radios, Select, SuggestField, TextField, type Choice } from "../../kit/fields";
import { versionInView } from "../workspace/tabs";
import type { Choices, Plan } from "./usePlan";

const NO_TABLE: Partial<Choices> = { existingName: null, branch: MAIN, mode: "append" };

export function Destination({ plan }: { plan: Plan }): ReactNode {
  const catalogs = useCatalogNames();
  const { catalog, database, change } = plan;
  const pickTable = (table: string): Partial<Choices> => ({
    ...NO_TABLE,
    existingName: table,
    branch: versionInView({ catalog, database, table }).branch,
  });
  const setDatabase = (name: string | null): void => change({ ...NO_TABLE, database: name });

  return (
    <section aria-label="Destination">
      <Radios
        look="segments"
        label="Import into"
        choices={[
          { id: "new", label: "New table" },
          { id: "existing", label: "Existing table" },
        ]}
        value={plan.into}
        onChange={(into) =>
          change({ into, ...(plan.isNameTaken && plan.existingName === null && pickTable(plan.newName.trim())) })
        }
      />
      <div className="side-by-side">
        {catalogs.length > 1 && (
          <Select
            label="Catalog"
            choices={choicesOf(catalogs)}
            value={catalog}
            onChange={(name) => name && change({ ...NO_TABLE, catalog: name, database: null })}
          />
        )}
        {plan.into === "new" ? (
          <SuggestField label="Database" names={plan.databases} value={database} onChange={setDatabase} />
        ) : (
          <Select
            label="Database"
            placeholder="None"
            choices={choicesOf(plan.databases)}
            value={database}
            onChange={setDatabase}
          />
        )}
      </div>
      {plan.into === "new" ? (
        <NewTable plan={plan} />
      ) : (
        <>
          <Select
            label="Table"
            placeholder="Choose a table"
            choices={choicesOf(plan.tables)}
            value={plan.existingName}
            onChange={(name) => name && change(pickTable(name))}
          />
          {plan.existingName !== null && (
            <ExistingTable key={plan.existingName} plan={plan} table={plan.existingName} />
          )}
        </>
      )}
    </section>
  );
}

function NewTable({ plan }: { plan: Plan }): ReactNode {
  const columns = choicesOf(plan.preview?.inspection.columns.map(({ name }) => name) ?? []);
  return (
    <>
      <TextField
        label="Table name"
        value={plan.newName}
        onChange={(newName) => plan.change({ newName })}
        problem={plan.isNameTaken ? "That table exists. Rename this one, or choose Existing table." : undefined}
      />
      <MultiSelect
        label="Key"
        placeholder="None: rows may repeat"
        choices={columns}
        value={plan.key}
        onChange={(key) => plan.change({ key })}
      />
      <MultiSelect
        label="Partition by"
        placeholder="None"
        choices={columns}
        value={plan.partitionBy}
        onChange={(partitionBy) => plan.change({ partitionBy })}
      />
    </>
  );
}

function ExistingTable({ plan, table }: { plan: Plan; table: string }): ReactNode {
  const history = useHistory({ catalog: plan.catalog, database: plan.database, table });
  const branches = history.data?.branches.map(({ name }) => name) ?? [plan.branch];
  const hasKey = plan.keyColumns.length > 0;
  const modes: Choice<ImportMode>[] = [
    {
      id: "append",
      label: "Append",
      description: hasKey ? "Adds rows; stops if a key is already there." : "Adds the file’s rows.",
    },
    {
      id: "upsert",
      label: "Upsert",
      description: hasKey
        ? `Adds new rows, and updates those with the same ${plan.keyColumns.join(", ")}.`
        : "Needs a table with a key.",
      isDisabled: !hasKey,
    },
    {
      id: "overwrite",
      label: "Overwrite",
      description: plan.isPartitioned
        ? "Replaces the partitions that the file has rows for."
        : "Replaces all of the table’s rows.",
    },
  ];
  return (
    <>
      <Select
        label="Branch"
        choices={choicesOf(branches)}
        value={plan.branch}
        onChange={(branch) => branch && plan.change({ branch })}
      />
      <Radios label="Mode" choices={modes} value={plan.mode} onChange={(mode) => plan.change({ mode })} />
    </>
  );
}
