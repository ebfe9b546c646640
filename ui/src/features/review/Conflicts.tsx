// The cells that both sides changed: base, source and target side by side, with a choice for each or for all.
import { useState, type ReactNode } from "react";
import type { CellChoice, MergeChoices, RowSet, Side } from "../../backend/model";
import { Button } from "../../kit/Button";
import { Radios, type Choice } from "../../kit/fields";
import { formatCount, plural } from "../../kit/format";
import { CellText } from "../../kit/grid/cells";
import { rowSetSource, useRowsAround, type Value } from "../../kit/grid/source";
import { FailureNote, Note } from "../../kit/states";

export type Sides = Record<Side, string>;

export const NO_CHOICES: MergeChoices = { all: null, cells: [], key: [] };

export function isResolved(conflicts: RowSet, { all, cells }: MergeChoices): boolean {
  return all !== null || cells.length >= conflicts.rowCount;
}

const PAGE = 50;

interface Props {
  rows: RowSet;
  sides: Sides;
  choices: MergeChoices;
  /** Absent where conflicts can only be looked at. */
  onChange?: (choices: MergeChoices) => void;
}

export function Conflicts({ rows, sides, choices, onChange }: Props): ReactNode {
  const [wantedFirst, setFirst] = useState(0);
  const first = wantedFirst < rows.rowCount ? wantedFirst : 0;
  const count = Math.min(PAGE, rows.rowCount - first);
  const { rowAt, failure } = useRowsAround(rowSetSource(rows), first, count);
  const options: Choice<Side>[] = [
    { id: "source", label: sides.source },
    { id: "target", label: sides.target },
  ];

  function drawRow(index: number): ReactNode {
    const cells = rowAt(index)?.cells as Value[] | undefined;
    if (!cells) return null;
    const [rowKey, column = null, base = null, source = null, target = null] = cells;
    const key = rowKey ?? "";
    const isThis = (choice: CellChoice): boolean => choice.key === key && choice.column === column;
    const side = choices.cells.find(isThis)?.side ?? choices.all;
    const show = (value: Value): ReactNode =>
      value === null && column === null ? <i className="muted">no row</i> : <CellText cell={value} />;
    return (
      <tr key={index}>
        <th scope="row">{key}</th>
        <td>{column ?? <i className="muted">whole row</i>}</td>
        <td className="muted">{show(base)}</td>
        <td data-kept={side === "source"}>{show(source)}</td>
        <td data-kept={side === "target"}>{show(target)}</td>
        {onChange && (
          <td className="actions">
            <Radios
              look="segments"
              label={`Keep for ${key}, ${column ?? "whole row"}`}
              choices={options}
              value={side}
              onChange={(side) =>
                onChange({
                  ...choices,
                  cells: [...choices.cells.filter((each) => !isThis(each)), { key, column, side }],
                })
              }
            />
          </td>
        )}
      </tr>
    );
  }

  return (
    <>
      <div className="inset stack">
        <Note tone="warning">
          <strong>{plural(rows.rowCount, "conflict")}. Nothing was changed.</strong>{" "}
          {onChange
            ? `${sides.source} and ${sides.target} changed the same cells in different ways. Choose which to keep.`
            : "Later commits changed the same cells. Revert those first, or restore an earlier version."}
        </Note>
        <FailureNote failure={failure} />
        <div className="row">
          {onChange && (
            <>
              <span className="muted">For all, keep</span>
              <Radios
                look="segments"
                label="Keep for all"
                choices={options}
                value={choices.all}
                onChange={(all) => onChange({ ...choices, all, cells: [] })}
              />
            </>
          )}
          <span className="fill" />
          {rows.rowCount > PAGE && (
            <>
              <span className="muted">{`${formatCount(first + 1)}–${formatCount(first + count)} of ${formatCount(rows.rowCount)}`}</span>
              <Button isDisabled={first === 0} onPress={() => setFirst(first - PAGE)}>
                Previous
              </Button>
              <Button isDisabled={first + count === rows.rowCount} onPress={() => setFirst(first + PAGE)}>
                Next
              </Button>
            </>
          )}
        </div>
      </div>
      <div className="conflicts">
        <table className="listing" aria-label="Conflicts">
          <thead>
            <tr>
              {["Row", "Column", "Was", sides.source, sides.target, ...(onChange ? ["Keep"] : [])].map(
                (heading, index) => (
                  <th key={index} scope="col">
                    {heading}
                  </th>
                ),
              )}
            </tr>
          </thead>
          <tbody>{Array.from({ length: count }, (_, offset) => drawRow(first + offset))}</tbody>
        </table>
      </div>
    </>
  );
}
