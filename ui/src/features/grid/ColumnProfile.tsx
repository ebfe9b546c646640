// What one column holds: NULLs, distinct values, range, and bars that filter the grid.
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ListBox, ListBoxItem } from "react-aria-components";
import { call } from "../../backend/call";
import type { Bar, Filter, Profile, RowSet } from "../../backend/model";
import { formatCount } from "../../kit/format";
import { CellText } from "../../kit/grid/cells";
import { Loaded } from "../../kit/states";
import { filterOn } from "./arranging";

const SETTLE_MILLIS = 150;

interface Props {
  rows: RowSet;
  column: number;
  onFilter: (filters: Filter[]) => void;
}

export function ColumnProfile({ rows: { id }, column, onFilter }: Props): ReactNode {
  const query = useQuery({
    queryKey: ["profile", id, column],
    queryFn: async ({ signal }) => {
      // A profile reads the whole column, so those that the arrow keys only pass are not asked for.
      await new Promise((resolve) => setTimeout(resolve, SETTLE_MILLIS));
      return call("profile_column", { id, column }, { signal });
    },
    staleTime: Infinity,
  });
  return (
    <Loaded query={query} label="Reading the column…">
      {(profile) => (
        <>
          <Facts profile={profile} />
          <Bars profile={profile} column={column} onFilter={onFilter} />
        </>
      )}
    </Loaded>
  );
}

/** Never rounds some to none, or most to all. */
function share(count: number, total: number): string {
  const percent = count === 0 ? 0 : Math.round((count / total) * 100);
  return percent === 0 && count > 0 ? "<1%" : percent === 100 && count < total ? ">99%" : `${percent}%`;
}

function Facts({ profile: { rows, nulls, distinct, isDistinctEstimated, min, max } }: { profile: Profile }): ReactNode {
  const facts = {
    Rows: formatCount(rows),
    NULL: nulls > 0 ? `${formatCount(nulls)} (${share(nulls, rows)})` : "0",
    Distinct: distinct === null ? null : `${isDistinctEstimated ? "about " : ""}${formatCount(distinct)}`,
    Lowest: min,
    Highest: max,
  };
  return (
    <dl className="profile-facts selectable">
      {Object.entries(facts).map(
        ([name, value]) =>
          value !== null && (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd className="truncate">{value === "" ? <i>empty text</i> : <CellText cell={value} />}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Bars({ profile, column, onFilter }: Omit<Props, "rows"> & { profile: Profile }): ReactNode {
  const nulls: Bar = { label: "NULL", count: profile.nulls, filters: [filterOn(column, null, true)] };
  const bars = profile.nulls > 0 ? [...profile.bars, nulls] : profile.bars;
  if (bars.length === 0) return null;
  const most = Math.max(...bars.map(({ count }) => count));
  const title = profile.isHistogram ? "Ranges" : "Commonest values";
  return (
    <>
      <p className="muted">{title}. Choose one to see its rows.</p>
      <ListBox className="profile-bars" aria-label={title} onAction={(id) => onFilter(bars[Number(id)]!.filters)}>
        {bars.map((bar, index) => {
          const label = bar.label === "" ? "empty text" : bar.label.slice(0, 200);
          return (
            <ListBoxItem key={index} id={String(index)} className="profile-bar" textValue={label}>
              <span className="profile-fill" style={{ width: `${(bar.count / most) * 100}%` }} />
              <span className="truncate fill" title={label}>
                {bar === nulls || bar.label === "" ? <i>{label}</i> : label}
              </span>{" "}
              <span>{formatCount(bar.count)}</span>{" "}
              <span className="profile-share">{share(bar.count, profile.rows)}</span>
            </ListBoxItem>
          );
        })}
      </ListBox>
    </>
  );
}
