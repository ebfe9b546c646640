// A difference between two versions: counts, schema changes, and the rows themselves.
import { Columns3, Equal } from "lucide-react";
import type { ReactNode } from "react";
import { ToggleButton } from "react-aria-components";
import type { Diff, Filter, RowSet, TableId, Version } from "../../backend/model";
import { useTableInfo } from "../../backend/queries";
import { formatCount } from "../../kit/format";
import type { RowSource } from "../../kit/grid/source";
import { Empty, FailureNote, Loading } from "../../kit/states";
import { ExportButton } from "../export/ExportButton";
import { useView } from "../grid/useView";
import { DiffGrid } from "./DiffGrid";
import { diffSource } from "./diffSource";
import "./review.css";

const COUNTS = [
  { name: "inserted", sign: "+", word: "added", change: "insert" },
  { name: "updated", sign: "~", word: "changed", change: "update" },
  { name: "deleted", sign: "−", word: "removed", change: "delete" },
] as const;

const only = (change: string): Filter => ({ column: 0, test: "contains", value: change });

/** `version` is where the table's key is looked up. Each diff needs its own `key`. */
export function DiffView({ diff, table, version }: { diff: Diff; table: TableId; version: Version }): ReactNode {
  const { counts, changedColumns, schemaChanges } = diff;
  const info = useTableInfo(table, version, counts.updated > 0);
  const keyColumns = info.data?.primaryKey ?? [];
  const view = useView(diff.rows);
  const { rows } = view;
  const isMixed = COUNTS.filter(({ name }) => counts[name] > 0).length > 1;

  function sourceOf(rows: RowSet): RowSource {
    const change = view.arrangement.filters[0]?.value;
    if (change === undefined) return diffSource(diff, keyColumns);
    // Updates come first, and their pairs must stay together, so they are read from the diff itself.
    if (change === "update")
      return diffSource({ ...diff, rows: { ...diff.rows, rowCount: 2 * counts.updated } }, keyColumns);
    return diffSource({ ...diff, rows, counts: { ...counts, updated: 0 } }, keyColumns);
  }

  function drawCount({ name, sign, word, change }: (typeof COUNTS)[number]): ReactNode {
    const look = {
      className: counts[name] > 0 ? `count ${word}` : "count",
      children: (
        <>
          <span aria-hidden>{sign}</span>
          <strong>{formatCount(counts[name])}</strong> {word}
        </>
      ),
    };
    if (!isMixed || counts[name] === 0) return <span key={name} {...look} />;
    return (
      <span key={name} title={`Show only the ${word} rows`}>
        <ToggleButton
          {...look}
          isSelected={view.wanted.filters[0]?.value === change}
          onChange={(isOn) => void view.arrange({ filters: isOn ? [only(change)] : [] })}
        />
      </span>
    );
  }

  return (
    <>
      <div className="inset stack ruled">
        <div className="row counts" role="group" aria-label="Rows affected">
          {COUNTS.map(drawCount)}
          {changedColumns.length > 0 && (
            <span className="muted truncate">Changes are in {changedColumns.join(", ")}</span>
          )}
        </div>
        {schemaChanges.length > 0 && (
          <ul className="schema-changes selectable" aria-label="Schema changes" tabIndex={0}>
            {schemaChanges.map((change) => (
              <li key={change} className="row">
                <Columns3 />
                {change}
              </li>
            ))}
          </ul>
        )}
        <FailureNote failure={view.failure} />
      </div>
      {diff.rows.rowCount === 0 ? (
        <Empty icon={Equal} title="No rows differ" />
      ) : info.isLoading || view.isWorking || !rows ? (
        <Loading label="Reading rows…" />
      ) : (
        <DiffGrid
          key={rows.id}
          source={sourceOf(rows)}
          keyColumns={keyColumns}
          action={<ExportButton rows={rows} name={`${table.table}-changes`} />}
        />
      )}
    </>
  );
}
