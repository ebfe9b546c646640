// How filters read, and how a click changes the order or adds a filter.
import type { Column, Filter, SortKey, Test } from "../../backend/model";
import type { Value } from "../../kit/grid/source";

export const TESTS: Record<Test, { name: string; sign: string }> = {
  contains: { name: "contains", sign: "contains" },
  equals: { name: "is", sign: "=" },
  differs: { name: "is not", sign: "≠" },
  below: { name: "is below", sign: "<" },
  atMost: { name: "is at most", sign: "≤" },
  above: { name: "is above", sign: ">" },
  atLeast: { name: "is at least", sign: "≥" },
  isNull: { name: "is NULL", sign: "is NULL" },
  isNotNull: { name: "is not NULL", sign: "is not NULL" },
};

export function takesValue(test: Test): boolean {
  return test !== "isNull" && test !== "isNotNull";
}

export function describeFilter({ column, test, value }: Filter, columns: Column[]): string {
  const start = `${columns[column]?.name} ${TESTS[test].sign}`;
  return takesValue(test) ? `${start} ${value === "" ? "empty text" : value.slice(0, 80)}` : start;
}

export function filterOn(column: number, value: Value, keeps: boolean): Filter {
  if (value === null) return { column, test: keeps ? "isNull" : "isNotNull", value: "" };
  return { column, test: keeps ? "equals" : "differs", value };
}

/** A new filter takes the place of one that bounds the same column on the same side. */
export function narrowed(filters: Filter[], added: Filter[]): Filter[] {
  const isReplaced = (old: Filter): boolean =>
    added.some(
      ({ column, test, value }) =>
        column === old.column && test === old.test && (value === old.value || !["differs", "contains"].includes(test)),
    );
  return [...filters.filter((old) => !isReplaced(old)), ...added];
}

/** Ascending, then descending, then unsorted. `adds` keeps the other columns' order. */
export function cycled(sort: SortKey[], column: number, adds: boolean): SortKey[] {
  const present = sort.find((key) => key.column === column);
  const kept = adds ? sort : present ? [present] : [];
  if (!present) return [...kept, { column, descending: false }];
  if (present.descending) return kept.filter((key) => key !== present);
  return kept.map((key) => (key === present ? { column, descending: true } : key));
}
