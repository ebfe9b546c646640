// Chooses the columns that a grid shows.
import { Check, Columns3 } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";
import { Button } from "../../kit/Button";
import { formatCount } from "../../kit/format";
import { span } from "../../kit/grid/selection";
import type { View } from "./useView";

export function ColumnPicker({ view }: { view: View }): ReactNode {
  const hidden = view.all.columns.length - view.shown.length;
  return (
    <Aria.DialogTrigger>
      <Button look="quiet" icon={Columns3}>
        {hidden > 0 ? `Columns (${formatCount(hidden)} hidden)` : "Columns"}
      </Button>
      <Aria.Popover className="popover" placement="bottom end" offset={4}>
        <Aria.Dialog className="column-picker" aria-label="Columns">
          <ColumnList view={view} />
        </Aria.Dialog>
      </Aria.Popover>
    </Aria.DialogTrigger>
  );
}

function ColumnList({ view: { all, shown, show } }: { view: View }): ReactNode {
  const filter = Aria.useFilter({ sensitivity: "base" });
  const every = span(0, all.columns.length - 1);
  return (
    <>
      <Aria.Autocomplete filter={(name, typed) => filter.contains(name, typed)}>
        <Aria.TextField aria-label="Find a column" autoFocus>
          <Aria.Input className="input" placeholder="Find a column" spellCheck={false} />
        </Aria.TextField>
        <Aria.Virtualizer layout={Aria.ListLayout} layoutOptions={{ rowSize: 28 }}>
          <Aria.ListBox
            className="options"
            aria-label="Shown columns"
            selectionMode="multiple"
            escapeKeyBehavior="none"
            selectedKeys={shown.map(String)}
            onSelectionChange={(keys) => show(keys === "all" ? every : [...keys].map(Number))}
            renderEmptyState={() => <p className="option muted">No column has that name.</p>}
          >
            {all.columns.map(({ name, sqlType }, index) => (
              <Aria.ListBoxItem key={index} id={String(index)} className="option" textValue={name}>
                <Check className="tick" />
                <span className="truncate fill">{name}</span> <span className="grid-type truncate">{sqlType}</span>
              </Aria.ListBoxItem>
            ))}
          </Aria.ListBox>
        </Aria.Virtualizer>
      </Aria.Autocomplete>
      <div className="row">
        <Button onPress={() => show(every)}>Show all</Button>
        <Button onPress={() => show([0])}>Only the first</Button>
      </div>
    </>
  );
}
