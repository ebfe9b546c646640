// A difference between two versions: counts, schema changes, and the rows themselves.
import { Columns3, Equal } from "lucide-react";
import type { ReactNode } from "react";
import type { Diff, TableId, Version } from "../../backend/model";
import { useTableInfo } from "../../backend/queries";
import { formatCount } from "../../kit/format";
import { Grid } from "../../kit/grid/Grid";
import { Empty, Loading } from "../../kit/states";
import { ExportButton } from "../export/ExportButton";
import { diffSource } from "./diffSource";
import "./review.css";

const COUNTS = [
  { name: "inserted", sign: "+", word: "added" },
  { name: "updated", sign: "~", word: "changed" },
  { name: "deleted", sign: "−", word: "removed" },
] as const;

/** `version` is where the table's key is looked up. */
export function DiffView({ diff, table, version }: { diff: Diff; table: TableId; version: Version }): ReactNode {
  const { counts, changedColumns, schemaChanges } = diff;
  const info = useTableInfo(table, version, counts.updated > 0);
  const keyColumns = info.data?.primaryKey ?? [];
  return (
    <>
      <div className="inset stack ruled">
        <div className="row" role="group" aria-label="Rows affected">
          {COUNTS.map(({ name, sign, word }) => (
            <span key={name} className={counts[name] > 0 ? `count ${word}` : "count"}>
              <span aria-hidden>{sign}</span>
              <strong>{formatCount(counts[name])}</strong> {word}
            </span>
          ))}
          {changedColumns.length > 0 && (
            <span className="muted truncate">Changes are in {changedColumns.join(", ")}</span>
          )}
        </div>
        {schemaChanges.length > 0 && (
          <ul className="schema-changes selectable" aria-label="Schema changes">
            {schemaChanges.map((change) => (
              <li key={change} className="row">
                <Columns3 />
                {change}
              </li>
            ))}
          </ul>
        )}
      </div>
      {diff.rows.rowCount === 0 ? (
        <Empty icon={Equal} title="No rows differ" />
      ) : info.isLoading ? (
        <Loading label="Reading rows…" />
      ) : (
        <Grid
          label="Changed rows"
          source={diffSource(diff, keyColumns)}
          keyColumns={keyColumns}
          action={<ExportButton rows={diff.rows} name={`${table.table}-changes`} />}
        />
      )}
    </>
  );
}
