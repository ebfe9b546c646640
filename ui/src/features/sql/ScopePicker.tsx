// Says, and changes, what the plain names in a query mean: which catalog, database and branch.
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { SqlScope, Version } from "../../backend/model";
import { read } from "../../backend/queries";
import { headOf, MAIN, tableName } from "../../backend/versions";
import { choicesOf, Select } from "../../kit/fields";
import { BranchBadge } from "../../kit/VersionBadge";
import { createBranch } from "../refs/actions";
import { VersionPicker } from "../refs/VersionPicker";

export function ScopePicker({ scope, onChange }: { scope: SqlScope; onChange: (scope: SqlScope) => void }): ReactNode {
  const { catalog, database, checkout } = scope;
  const catalogs = useQuery(read("list_catalogs", null)).data?.map(({ name }) => name) ?? [];
  const databases = useQuery(read("list_databases", { catalog })).data ?? [];
  const switchTo = ({ branch }: Version): void => onChange({ ...scope, checkout: checkout && { ...checkout, branch } });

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
            {checkout.branch !== MAIN && (
              <span className="muted truncate">A write to any other table must name its branch.</span>
            )}
          </>
        ) : (
          <>
            <span className="muted">Tables are on</span>
            <BranchBadge branch={MAIN} />
            <span className="muted truncate">
              unless named as <code>table@branch(name)</code>
            </span>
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
}
