// The line in which one filter is written or changed.
import { useState, type ReactNode } from "react";
import { Input } from "react-aria-components";
import type { Column, Filter, Test } from "../../backend/model";
import { Button } from "../../kit/Button";
import { Select } from "../../kit/fields";
import { takesValue, TESTS } from "./arranging";

const TEST_CHOICES = Object.entries(TESTS).map(([id, { name }]) => ({ id, label: name }));

interface Props {
  columns: Column[];
  initial: Filter;
  onApply: (filter: Filter) => void;
  onCancel: () => void;
}

export function FilterForm({ columns, initial, onApply, onCancel }: Props): ReactNode {
  const [filter, setFilter] = useState(initial);
  return (
    <form
      className="filter-form row"
      aria-label="Filter"
      onSubmit={(event) => {
        event.preventDefault();
        onApply(filter);
      }}
      onKeyDown={({ key }) => key === "Escape" && onCancel()}
    >
      <Select
        label="Column"
        isInline
        choices={columns.map(({ name }, index) => ({ id: String(index), label: name }))}
        value={String(filter.column)}
        onChange={(id) => setFilter({ ...filter, column: Number(id) })}
      />
      <Select
        label="Test"
        isInline
        choices={TEST_CHOICES}
        value={filter.test}
        onChange={(test) => setFilter({ ...filter, test: test as Test })}
      />
      {takesValue(filter.test) && (
        <Input
          className="input"
          aria-label="Value"
          placeholder={columns[filter.column]?.sqlType}
          spellCheck={false}
          value={filter.value}
          onChange={(event) => setFilter({ ...filter, value: event.target.value })}
          onFocus={(event) => event.target.select()}
          autoFocus={filter === initial}
        />
      )}
      <Button type="submit" look="primary" autoFocus={!takesValue(initial.test)}>
        Apply
      </Button>
      <Button onPress={onCancel}>Cancel</Button>
    </form>
  );
}
