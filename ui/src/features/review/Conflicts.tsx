// The cells that both sides changed: base, source and target side by side, with a choice per cell, per row or for all.
import { useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { RowSet, Side } from "../../backend/model";
import { Button } from "../../kit/Button";
import { Radios } from "../../kit/fields";
import { formatCount, plural } from "../../kit/format";
import { Loaded, Note } from "../../kit/states";
import { choose, NO_CHOICES, readConflicts, sideOf, type Choices, type Conflict, type Sides } from "./choices";

interface Props {
  rows: RowSet;
  sides: Sides;
  choices?: Choices;
  /** Absent where conflicts can only be looked at. */
  onChange?: (choices: Choices) => void;
}

export function Conflicts({ rows, sides, choices = NO_CHOICES, onChange }: Props): ReactNode {
  const [starts, setStarts] = useState([0]);
  const start = starts.at(-1)!;
  const page = useQuery({
    queryKey: ["conflicts", rows.id, start],
    queryFn: ({ signal }) => readConflicts(rows, start, signal),
    placeholderData: (previous) => previous,
    staleTime: Infinity,
    gcTime: 0,
  });
  const end = page.isPlaceholderData ? start : (page.data?.end ?? rows.rowCount);
  const headings = ["Row", "Column", "Base", sides.source, sides.target, ...(onChange ? ["Keep"] : [])];
  const isUniform = choices.cells.every(({ side }) => side === choices.all);

  return (
    <>
      <div className="inset stack">
        <Note tone="warning">
          <strong>{plural(rows.rowCount, "conflict")}. Nothing was changed.</strong>{" "}
          {onChange
            ? `${sides.source} and ${sides.target} changed the same cells in different ways. Base is what both started from. Choose which to keep.`
            : "Later commits changed the same cells. Revert those first, or restore an earlier version from History."}
        </Note>
        <div className="row">
          {onChange && (
            <>
              <span className="muted">For all, keep</span>
              <SideChoice
                label="Keep for all"
                sides={sides}
                value={isUniform ? choices.all : null}
                onChange={(all) => onChange({ all, cells: [] })}
              />
            </>
          )}
          <span className="fill" />
          {(start > 0 || end < rows.rowCount) && (
            <>
              <span className="muted">{`${formatCount(start + 1)}–${formatCount(end)} of ${formatCount(rows.rowCount)}`}</span>
              <Button isDisabled={start === 0} onPress={() => setStarts(starts.slice(0, -1))}>
                Previous
              </Button>
              <Button isDisabled={end === rows.rowCount} onPress={() => end > start && setStarts([...starts, end])}>
                Next
              </Button>
            </>
          )}
        </div>
      </div>
      <Loaded query={page} label="Reading conflicts…">
        {({ rows: conflicted }) => (
          <div className="conflicts" tabIndex={onChange ? undefined : 0}>
            <table className="listing" aria-label="Conflicts">
              <thead>
                <tr>
                  {headings.map((heading, index) => (
                    <th key={index} scope="col">
                      {heading}
                    </th>
                  ))}
                </tr>
              </thead>
              {conflicted.map((conflicts) => (
                <RowConflicts key={conflicts[0]!.key} {...{ conflicts, sides, choices, onChange }} />
              ))}
            </table>
          </div>
        )}
      </Loaded>
    </>
  );
}

function RowConflicts(props: Omit<Props, "rows"> & { conflicts: Conflict[]; choices: Choices }): ReactNode {
  const { conflicts, sides, choices, onChange } = props;
  const { key } = conflicts[0]!;
  const choiceFor = (label: string, chosen: Conflict[]): ReactNode =>
    onChange && (
      <SideChoice
        label={label}
        sides={sides}
        value={sideOf(chosen, choices)}
        onChange={(side) => onChange(choose(choices, chosen, side))}
      />
    );
  const sideCell = (conflict: Conflict, side: Side): ReactNode => {
    const isKept = sideOf([conflict], choices) === side;
    return (
      <td data-kept={isKept} onClick={() => onChange?.(choose(choices, [conflict], side))}>
        <ConflictValue conflict={conflict} of={side} />
        {isKept && <Check role="img" aria-label="Kept" />}
      </td>
    );
  };

  return (
    <tbody>
      {conflicts.map((conflict, index) => (
        <tr key={conflict.column}>
          {index === 0 && (
            <th scope="rowgroup" rowSpan={conflicts.length}>
              <strong>{key}</strong>
              {conflicts.length > 1 && choiceFor(`Keep for every cell of ${key}`, conflicts)}
            </th>
          )}
          <td>{conflict.column ?? <i className="muted">whole row</i>}</td>
          <td className="muted">
            <ConflictValue conflict={conflict} of="base" />
          </td>
          {sideCell(conflict, "source")}
          {sideCell(conflict, "target")}
          {onChange && (
            <td className="actions">{choiceFor(`Keep for ${key}, ${conflict.column ?? "whole row"}`, [conflict])}</td>
          )}
        </tr>
      ))}
    </tbody>
  );
}

/** In full: two long values may differ only at their ends. */
function ConflictValue({ conflict, of }: { conflict: Conflict; of: "base" | Side }): ReactNode {
  const value = conflict[of];
  if (value === null) return <i className="muted">{conflict.column === null ? "no row" : "NULL"}</i>;
  return value === "" ? <i className="muted">empty text</i> : <span className="conflict-value">{value}</span>;
}

interface ChoiceProps {
  label: string;
  sides: Sides;
  value: Side | null;
  onChange: (side: Side) => void;
}

export function SideChoice({ sides, ...field }: ChoiceProps): ReactNode {
  const choices = (["source", "target"] as const).map((id) => ({ id, label: sides[id] }));
  return <Radios {...field} look="segments" choices={choices} />;
}
