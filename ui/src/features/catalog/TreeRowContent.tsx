// What one row of the catalog tree shows.
import { ChevronRight, CircleAlert, Database, Ellipsis, KeyRound, Lock, Table2 } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../kit/format";
import { Spinner } from "../../kit/states";
import { kindOf, KINDS } from "../connections/kinds";
import type { TreeRow } from "./useTreeRows";

const ICONS = {
  database: Database,
  table: Table2,
  foreign: Table2,
  loading: Spinner,
  locked: KeyRound,
  failure: CircleAlert,
  empty: null,
};

export function TreeRowContent({ row, onMenu }: { row: TreeRow; onMenu?: (at: Element) => void }): ReactNode {
  const { kind, catalog, count } = row;
  const Icon = kind === "catalog" ? KINDS[kindOf(catalog)].icon : ICONS[kind];
  return (
    <>
      {row.isExpanded !== undefined && <ChevronRight className="twisty" />}
      {Icon && <Icon className="kind-icon" />}
      <span className="truncate">{row.label}</span>
      {kind === "catalog" && catalog.readOnly && <Lock className="lock" />}
      {kind === "foreign" && <span className="aside"> not Paimon</span>}
      {kind === "database" && count !== undefined && <span className="aside" data-count={formatCount(count)} />}
      {/* A tree item cannot hold a button, so the keyboard uses the menu key. */}
      {onMenu && (
        <span
          className="closer"
          title="Actions"
          onClick={(event) => {
            event.stopPropagation();
            onMenu(event.currentTarget);
          }}
        >
          <Ellipsis />
        </span>
      )}
    </>
  );
}
