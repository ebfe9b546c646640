// How the files are read: what was detected, each part open to correction.
import type { ReactNode } from "react";
import type { Ambiguity, DateOrder, DecimalMark, ReadOptions } from "../../backend/model";
import { Button } from "../../kit/Button";
import { Checkbox, choicesOf, CountField, Select, type Choice } from "../../kit/fields";
import { DETECT_ALL, type Plan } from "./usePlan";

const ENCODINGS: Choice[] = [
  { id: "utf-8", label: "UTF-8" },
  { id: "utf-16le", label: "UTF-16 LE" },
  { id: "utf-16be", label: "UTF-16 BE" },
  { id: "windows-1252", label: "Western (1252)" },
  { id: "windows-1250", label: "Central European (1250)" },
  { id: "windows-1251", label: "Cyrillic (1251)" },
  { id: "macintosh", label: "Mac Roman" },
  { id: "gbk", label: "Chinese (GBK)" },
  { id: "big5", label: "Chinese (Big5)" },
  { id: "shift_jis", label: "Japanese (Shift JIS)" },
  { id: "euc-kr", label: "Korean (EUC-KR)" },
];

const SEPARATORS: Choice[] = [
  { id: ",", label: "Comma" },
  { id: ";", label: "Semicolon" },
  { id: "\t", label: "Tab" },
  { id: "|", label: "Pipe" },
];

const DATE_ORDERS: Choice<DateOrder>[] = [
  { id: "dmy", label: "Day first" },
  { id: "mdy", label: "Month first" },
];

const DECIMAL_MARKS: Choice<DecimalMark>[] = [
  { id: "point", label: "Point: 1,234.5" },
  { id: "comma", label: "Comma: 1.234,5" },
];

/** Each thing that a file may leave open, under the name of the option that settles it. */
export const AMBIGUITIES: Record<Ambiguity, { label: string; question: string; answers: Choice[] }> = {
  dateOrder: { label: "Dates", question: "Does the day or the month come first?", answers: DATE_ORDERS },
  decimalMark: { label: "Decimal mark", question: "Which is the decimal mark?", answers: DECIMAL_MARKS },
};

function including(id: string, choices: Choice[]): Choice[] {
  return choices.some((choice) => choice.id === id) ? choices : [{ id, label: id }, ...choices];
}

export function ReadSettings({ plan: { read, preview, failure, change } }: { plan: Plan }): ReactNode {
  // A file that could not be read at all may only need to be told its encoding or separator.
  const layout =
    preview?.inspection.layout ??
    (failure && ({ kind: "csv", encoding: null, delimiter: null, headerLine: 1 } as const));
  if (!layout || layout.kind === "parquet") return null;
  const set = (options: Partial<ReadOptions>): void => change({ read: { ...read, ...options } });
  // These change which columns there are, so types chosen for the old ones no longer apply.
  const reshape = (options: Partial<ReadOptions>): void => set({ ...options, types: {} });

  function detectedSelect(
    label: string,
    option: "encoding" | "delimiter",
    detected: string | null,
    choices: Choice[],
  ): ReactNode {
    const value = read[option] ?? detected?.toLowerCase() ?? null;
    return (
      <Select
        label={label}
        placeholder="Detect"
        choices={value ? including(value, choices) : choices}
        value={value}
        onChange={(id) => reshape({ [option]: id })}
      />
    );
  }

  return (
    <section aria-label="Reading the file">
      <header className="row">
        <h3 className="fill">Reading the file</h3>
        {read !== DETECT_ALL && (
          <Button look="quiet" onPress={() => change({ read: DETECT_ALL })}>
            Detect again
          </Button>
        )}
      </header>
      {layout.kind === "csv" ? (
        <div className="side-by-side">
          {detectedSelect("Encoding", "encoding", layout.encoding, ENCODINGS)}
          {detectedSelect("Separator", "delimiter", layout.delimiter, SEPARATORS)}
        </div>
      ) : (
        <Select
          label="Sheet"
          choices={choicesOf(layout.sheets)}
          value={read.sheet ?? layout.sheet}
          onChange={(sheet) => reshape({ sheet, headerLine: null })}
        />
      )}
      <CountField
        label="Header row"
        help="The line with the column names; 0 for none."
        value={read.headerLine ?? layout.headerLine}
        onChange={(headerLine) => reshape({ headerLine })}
      />
      <div className="side-by-side">
        {(["dateOrder", "decimalMark"] as const).map((about) => (
          <Select
            key={about}
            label={AMBIGUITIES[about].label}
            placeholder="Detect"
            choices={AMBIGUITIES[about].answers}
            value={read[about]}
            onChange={(answer) => set({ [about]: answer })}
          />
        ))}
      </div>
      <Checkbox
        label="Keep footers and blank rows"
        value={read.keepAllRows ?? false}
        onChange={(keepAllRows) => set({ keepAllRows })}
      />
      {layout.kind === "csv" && (
        <Checkbox
          label="Fill short rows with NULL"
          value={read.fillShortRows ?? false}
          onChange={(fillShortRows) => set({ fillShortRows })}
        />
      )}
    </section>
  );
}
