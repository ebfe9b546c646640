// The rows of a diff, beside the whole of one cell before and after.
import { ScanText } from "lucide-react";
import { useState, type KeyboardEvent, type ReactNode } from "react";
import { Button } from "../../kit/Button";
import { GridView } from "../../kit/grid/GridView";
import { isChanged, type RowSource } from "../../kit/grid/source";
import { useGrid, type GridState } from "../../kit/grid/useGrid";
import "../grid/explorer.css";
import { Inspector } from "../grid/Inspector";

interface Props {
  source: RowSource;
  keyColumns: string[];
  action: ReactNode;
}

export function DiffGrid({ source, keyColumns, action }: Props): ReactNode {
  const grid = useGrid(source);
  const [isInspecting, setInspecting] = useState(false);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== " " || event.shiftKey || event.ctrlKey) return;
    event.preventDefault();
    setInspecting(!isInspecting);
  }

  return (
    <div className="explorer-body">
      <GridView
        label="Changed rows"
        grid={grid}
        keyColumns={keyColumns}
        onKeyDown={onKeyDown}
        onDoubleClick={() => setInspecting(true)}
        action={
          <>
            <Button
              look="quiet"
              icon={ScanText}
              aria-pressed={isInspecting}
              onPress={() => setInspecting(!isInspecting)}
            >
              Inspect
            </Button>
            {action}
          </>
        }
      />
      {isInspecting && (
        <section className="side-panel diff-cell" aria-label="The selected cell">
          <div className="side-content" tabIndex={0}>
            <WholeCell grid={grid} />
          </div>
        </section>
      )}
    </div>
  );
}

function WholeCell({ grid: { selection, columns, rowAt } }: { grid: GridState }): ReactNode {
  const column = selection && columns[selection.focus.column];
  const cell = selection ? rowAt(selection.focus.row)?.cells[selection.focus.column] : undefined;
  if (!column || cell === undefined) return <p className="muted">Select a cell to see all of its value.</p>;
  const values: Record<string, string | null> = isChanged(cell)
    ? { " before": cell.before, " after": cell.after }
    : { "": cell };
  return Object.entries(values).map(([when, value]) => (
    <div key={when} className="stack">
      <strong>{column.name + when}</strong>
      <Inspector column={column} value={value} />
    </div>
  ));
}
