// A line or bar chart of a query's rows, with a first guess at its axes.
import { useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { Column, Page, RowSet } from "../../backend/model";
import { Chart } from "../../kit/Chart";
import { Radios, Select, type Choice } from "../../kit/fields";
import { formatCount, plural } from "../../kit/format";
import { Empty, Loaded, Note } from "../../kit/states";
import { firstChoice, plot, type ChartChoice } from "./chartPoints";

const MOST_ROWS = 1000;
/** The number of colours that a chart has. */
const MOST_SERIES = 6;
const NONE = "none";

export function QuickChart({ rows }: { rows: RowSet }): ReactNode {
  const { columns } = rows;
  const [choice, setChoice] = useState(() => firstChoice(columns));
  const page = useQuery({
    queryKey: ["chart", rows.id],
    queryFn: ({ signal }) =>
      call("read_rows", { id: rows.id, offset: 0, limit: Math.min(rows.rowCount, MOST_ROWS) }, { signal }),
    enabled: choice !== null,
    staleTime: Infinity,
    gcTime: 0,
  });
  if (!choice) {
    return (
      <Empty icon={ChartColumn} title="Nothing to chart">
        A chart needs a column of numbers, such as count(*) or sum(amount).
      </Empty>
    );
  }

  const choices = (keeps: (column: Column) => boolean): Choice[] =>
    columns.flatMap((column, place) => (keeps(column) ? [{ id: String(place), label: column.name }] : []));
  const select = (label: string, axis: "x" | "y" | "series", list: Choice[]): ReactNode => (
    <Select
      isInline
      label={label}
      choices={list}
      value={String(choice[axis] ?? NONE)}
      onChange={(id) => setChoice({ ...choice, [axis]: id === NONE ? null : Number(id) })}
    />
  );
  return (
    <>
      <div className="toolbar">
        <Radios
          look="segments"
          label="Kind of chart"
          choices={[
            { id: "bar", label: "Bars" },
            { id: "line", label: "Line" },
          ]}
          value={choice.kind}
          onChange={(kind) => setChoice({ ...choice, kind })}
        />
        {select(
          "Value",
          "y",
          choices(({ isNumeric }) => isNumeric),
        )}
        {select("By", "x", [{ id: NONE, label: "Row number" }, ...choices(() => true)])}
        {select("Colour", "series", [{ id: NONE, label: "None" }, ...choices(() => true)])}
      </div>
      <Loaded query={page} label="Reading the rows…">
        {(loaded) => <Plotted rows={rows} page={loaded} choice={choice} />}
      </Loaded>
    </>
  );
}

function Plotted({
  rows: { columns, rowCount },
  page,
  choice,
}: {
  rows: RowSet;
  page: Page;
  choice: ChartChoice;
}): ReactNode {
  const { points, leftOut, hasRepeats } = useMemo(() => plot(columns, page, choice), [columns, page, choice]);
  const [xLabel, yLabel] = [choice.x === null ? "row" : columns[choice.x]!.name, columns[choice.y]!.name];
  const seriesCount = new Set(points.map(({ series }) => series)).size;
  if (seriesCount > MOST_SERIES) {
    return (
      <Empty icon={ChartColumn} title="Too many colours">
        That column has {formatCount(seriesCount)} values, and a chart can tell {MOST_SERIES} apart.
      </Empty>
    );
  }
  const caveats = [
    page.rows.length < rowCount &&
      `Only the first ${formatCount(page.rows.length)} of ${plural(rowCount, "row")} are drawn.`,
    leftOut > 0 && `Left out: ${plural(leftOut, "row")} with no ${xLabel}.`,
    hasRepeats && `Rows with the same ${xLabel} overlap and are not added up: use GROUP BY for totals.`,
  ].filter(Boolean);
  return (
    <div className="pane quick-chart">
      {caveats.length > 0 && <Note>{caveats.join(" ")}</Note>}
      <Chart label={`${yLabel} by ${xLabel}`} kind={choice.kind} points={points} xLabel={xLabel} yLabel={yLabel} />
    </div>
  );
}
