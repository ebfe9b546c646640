// The filters and the order in force, each of which can be taken off.
import { ArrowDown, ArrowUp, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "react-aria-components";
import type { Column, Filter } from "../../backend/model";
import { describeFilter } from "./arranging";
import type { Arrangement } from "./useView";

interface Props {
  columns: Column[];
  arrangement: Arrangement;
  onChange: (change: Partial<Arrangement>) => void;
  onEdit: (filter: Filter) => void;
}

export function ArrangementChips({ columns, arrangement: { filters, sort }, onChange, onEdit }: Props): ReactNode {
  const chips = [
    ...filters.map((filter) => ({
      text: describeFilter(filter, columns),
      name: `filter ${describeFilter(filter, columns)}`,
      icon: null,
      change: () => onEdit(filter),
      remove: () => onChange({ filters: filters.filter((each) => each !== filter) }),
    })),
    ...sort.map((key) => ({
      text: columns[key.column]?.name,
      name: `${key.descending ? "descending" : "ascending"} sort by ${columns[key.column]?.name}`,
      icon: key.descending ? <ArrowDown /> : <ArrowUp />,
      change: () =>
        onChange({ sort: sort.map((each) => (each === key ? { ...key, descending: !key.descending } : each)) }),
      remove: () => onChange({ sort: sort.filter((each) => each !== key) }),
    })),
  ];
  return chips.map(({ text, name, icon, change, remove }, place) => (
    <span key={place} className="grid-chip">
      <Button aria-label={`Change ${name}`} onPress={change}>
        {icon}
        <span className="truncate">{text}</span>
      </Button>
      <Button aria-label={`Remove ${name}`} onPress={remove}>
        <X />
      </Button>
    </span>
  ));
}
