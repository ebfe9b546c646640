// The query to trace: picked from a few common ones, or typed.
import { ChartLine } from "lucide-react";
import type { ReactNode } from "react";
import { Input } from "react-aria-components";
import type { TableInfo } from "../../backend/model";
import { Button } from "../../kit/Button";
import { choicesOf, Select } from "../../kit/fields";
import { columnsFor, MEASURES, queryFor, type Measure } from "./measures";

export interface Question {
  query: string;
  /** Absent once the query has been typed over. */
  measure?: Measure;
  column?: string;
}

interface Props {
  table: string;
  info: TableInfo;
  question: Question;
  isRunning: boolean;
  onChange: (question: Question) => void;
  onSubmit: () => void;
}

export function TraceForm({ table, info, question, isRunning, onChange, onSubmit }: Props): ReactNode {
  const { query, measure, column } = question;

  function pick(picked: Measure, wanted = column): void {
    const fitting = columnsFor(picked, info.columns);
    const chosen = fitting.find((name) => name === wanted) ?? fitting.find((name) => !info.primaryKey.includes(name));
    const next = chosen ?? fitting[0];
    onChange({ measure: picked, column: next, query: queryFor(table, picked, next ?? "") });
  }

  return (
    <form
      className="toolbar ruled trace-form"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <Select
        isInline
        label="Number"
        placeholder="My own query"
        choices={MEASURES.filter((each) => each.takes === "nothing" || columnsFor(each, info.columns).length > 0)}
        value={measure?.id ?? null}
        onChange={(id) => pick(MEASURES.find((each) => each.id === id)!)}
      />
      {measure && measure.takes !== "nothing" && (
        <Select
          isInline
          label="of"
          choices={choicesOf(columnsFor(measure, info.columns))}
          value={column ?? null}
          onChange={(name) => pick(measure, name ?? undefined)}
        />
      )}
      <Input
        className="input fill"
        aria-label="Query that gives one value"
        spellCheck={false}
        autoComplete="off"
        value={query}
        onChange={(event) => onChange({ query: event.target.value, column })}
      />
      <Button type="submit" look="primary" icon={ChartLine} isDisabled={query.trim() === ""} isPending={isRunning}>
        Trace
      </Button>
    </form>
  );
}
