// Ready-made queries that give one number, for those who would rather not write one.
import type { Column } from "../../backend/model";
import { quoteName } from "../sql/names";

export interface Measure {
  id: string;
  label: string;
  takes: "nothing" | "number" | "any";
  expression: (column: string) => string;
}

export const MEASURES: Measure[] = [
  { id: "count", label: "Row count", takes: "nothing", expression: () => "count(*)" },
  { id: "sum", label: "Total", takes: "number", expression: (column) => `sum(${column})` },
  { id: "avg", label: "Average", takes: "number", expression: (column) => `avg(${column})` },
  { id: "min", label: "Lowest", takes: "number", expression: (column) => `min(${column})` },
  { id: "max", label: "Highest", takes: "number", expression: (column) => `max(${column})` },
  { id: "distinct", label: "Distinct values", takes: "any", expression: (column) => `count(DISTINCT ${column})` },
  { id: "nulls", label: "Missing values", takes: "any", expression: (column) => `count(*) - count(${column})` },
];

export function columnsFor({ takes }: Measure, columns: Column[]): string[] {
  return columns
    .filter(({ isNumeric }) => takes === "any" || (takes === "number" && isNumeric))
    .map(({ name }) => name);
}

export function queryFor(table: string, measure: Measure, column: string): string {
  return `SELECT ${measure.expression(quoteName(column))} FROM ${quoteName(table)}`;
}
