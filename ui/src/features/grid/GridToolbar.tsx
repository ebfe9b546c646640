// Above a grid: its filters and order, and the buttons for its columns and side panel.
import { ChartBarBig, ListFilter, ScanText } from "lucide-react";
import type { ReactNode } from "react";
import type { Filter } from "../../backend/model";
import { Button } from "../../kit/Button";
import { FailureNote, Spinner } from "../../kit/states";
import { ArrangementChips } from "./ArrangementChips";
import { ColumnPicker } from "./ColumnPicker";
import { FilterForm } from "./FilterForm";
import type { Exploring } from "./useExploring";
import type { View } from "./useView";

const SIDES = [
  { id: "value", name: "Inspect", icon: ScanText },
  { id: "profile", name: "Profile", icon: ChartBarBig },
] as const;

interface Props {
  view: View;
  exploring: Exploring;
  /** Said in place of the filters and order, while they do not apply. */
  notice?: ReactNode;
  children?: ReactNode;
}

export function GridToolbar({ view, exploring, notice, children }: Props): ReactNode {
  const { columns } = view.all;
  const { form, side, arrange } = exploring;

  async function apply(filter: Filter): Promise<void> {
    const { filters } = view.arrangement;
    const replaced = filters.map((each) => (each === form ? filter : each));
    if (await arrange({ filters: replaced.includes(filter) ? replaced : [...filters, filter] })) exploring.closeForm();
  }

  return (
    <>
      <div className="grid-toolbar" role="group" aria-label="Grid tools">
        <Button look="quiet" icon={ListFilter} onPress={() => exploring.openForm()}>
          Filter
        </Button>
        <div className="grid-chips">
          {notice ?? (
            <ArrangementChips
              columns={columns}
              arrangement={view.wanted}
              onChange={(change) => void arrange(change)}
              onEdit={exploring.openForm}
            />
          )}
          {view.isWorking && (
            <span className="row delayed muted" role="status">
              <Spinner />
              {view.wanted.sort.length > 0 ? "Sorting…" : "Filtering…"}
              <Button look="quiet" onPress={view.cancel}>
                Stop
              </Button>
            </span>
          )}
        </div>
        {children}
        <ColumnPicker view={view} />
        {SIDES.map(({ id, name, icon }) => (
          <Button
            key={id}
            look="quiet"
            icon={icon}
            aria-pressed={side === id}
            onPress={() => exploring.showSide(side === id ? null : id)}
          >
            {name}
          </Button>
        ))}
      </div>
      {form && (
        <FilterForm
          key={JSON.stringify(form)}
          columns={columns}
          initial={form}
          onApply={(filter) => void apply(filter)}
          onCancel={() => {
            if (view.failure) view.cancel();
            exploring.closeForm();
          }}
        />
      )}
      <FailureNote failure={view.failure} action={!form && <Button onPress={view.cancel}>Dismiss</Button>} />
    </>
  );
}
