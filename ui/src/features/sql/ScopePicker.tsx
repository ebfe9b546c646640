// Says, and changes, what the plain names in a query mean: which catalog, database and branch.
import { useQuery } from "@tanstack/react-query";
import { Table2, X } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { DatabaseId, SqlScope, TableId, Version } from "../../backend/model";
import { read, useCatalogNames } from "../../backend/queries";
import { headOf, MAIN, tableName } from "../../backend/versions";
import { Button, IconButton } from "../../kit/Button";
import { showDialog } from "../../kit/Dialog";
import { choicesOf, Select } from "../../kit/fields";
import { Finder } from "../../kit/Finder";
import { BranchBadge } from "../../kit/VersionBadge";
import { createBranch } from "../refs/actions";
import { VersionPicker } from "../refs/VersionPicker";
import { updateTab, versionInView, type QueryTab } from "../workspace/tabs";

/** Its lists are slow to draw, so it is not given the tab, which changes with every key. */
export const ScopePicker = memo(function ScopePicker({ id, scope }: Pick<QueryTab, "id" | "scope">): ReactNode {
  const onChange = (scope: SqlScope): void => updateTab<QueryTab>({ id }, { scope });
  const { catalog, database, checkout } = scope;
  const catalogs = useCatalogNames();
  const databases = useQuery(read("list_databases", { catalog })).data ?? (database === null ? [] : [database]);
  const switchTo = ({ branch }: Version): void => onChange({ ...scope, checkout: checkout && { ...checkout, branch } });

  function pickTable(place: DatabaseId): void {
    const checkOut = (table: TableId): void =>
      onChange({ ...scope, checkout: { table, branch: versionInView(table).branch } });
    void showDialog((close) => <TableFinder place={place} onPick={checkOut} close={close} />);
  }

  return (
    <>
      <div className="row" role="group" aria-label="Branch that statements touch">
        {checkout ? (
          <>
            <strong className="truncate">{tableName(checkout.table)}</strong>
            <span className="muted">on</span>
            <VersionPicker
              table={checkout.table}
              version={headOf(checkout.branch)}
              onlyBranches
              onChange={switchTo}
              onNewBranch={() => createBranch(checkout.table, headOf(checkout.branch), switchTo)}
            />
            <IconButton
              icon={X}
              label="Use main for every table"
              onPress={() => onChange({ ...scope, checkout: null })}
            />
          </>
        ) : (
          <>
            <span className="muted">Tables are on</span>
            <BranchBadge branch={MAIN} />
            {database !== null && (
              <Button look="quiet" onPress={() => pickTable({ catalog, database })}>
                Work on a branch…
              </Button>
            )}
          </>
        )}
      </div>
      <span className="fill" />
      {catalogs.some((name) => name !== catalog) && (
        <Select
          isInline
          label="Catalog"
          placeholder="Closed"
          choices={choicesOf(catalogs)}
          value={catalog}
          onChange={(name) => name && onChange({ catalog: name, database: null, checkout: null })}
        />
      )}
      <Select
        isInline
        label="Database"
        placeholder="None"
        choices={choicesOf(databases)}
        value={database}
        onChange={(name) => onChange({ ...scope, database: name })}
      />
    </>
  );
});

function TableFinder(props: { place: DatabaseId; onPick: (table: TableId) => void; close: () => void }): ReactNode {
  const { place, onPick, close } = props;
  const tables = useQuery(read("list_tables", place));
  return (
    <Finder
      title="Work on a branch"
      placeholder="Of which table?"
      empty={tables.error?.message ?? (tables.isPending ? "Loading…" : `No table of ${place.database} matches.`)}
      items={(tables.data ?? [])
        .filter(({ isPaimon }) => isPaimon)
        .map(({ name }) => ({ label: name, icon: Table2, run: () => onPick({ ...place, table: name }) }))}
      close={close}
    />
  );
}
