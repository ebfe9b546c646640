// Asks the backend whether typed values fit their columns, and remembers each answer.
import { call } from "../../backend/call";
import type { CheckedValue, TableVersion, TypedValue } from "../../backend/model";
import type { Value } from "../../kit/grid/source";
import { identityOf, typedColumns, withChanged, type Edit } from "./edits";

/** By the id of an edit, then by column. */
export type Problems = Map<number, Map<number, string>>;

const VALUES_PER_CALL = 20_000;

export class Checker {
  private readonly verdicts: Map<Value, CheckedValue>[] = [];

  constructor(private readonly of: TableVersion) {}

  verdictOn(column: number, text: Value): CheckedValue | undefined {
    return this.verdicts[column]?.get(text);
  }

  /** Resolves to whether anything was learnt. */
  async check(typed: TypedValue[]): Promise<boolean> {
    const seen: Set<Value>[] = [];
    const unknown = typed.filter(({ column, text }) => {
      const texts = (seen[column] ??= new Set());
      return !this.verdictOn(column, text) && !texts.has(text) && texts.add(text);
    });
    for (let start = 0; start < unknown.length; start += VALUES_PER_CALL) {
      const values = unknown.slice(start, start + VALUES_PER_CALL);
      const answers = await call("check_values", { of: this.of, values });
      values.forEach(({ column, text }, place) => {
        const verdict = answers[place]!;
        const known = (this.verdicts[column] ??= new Map()).set(text, verdict);
        if (verdict.kind === "fits") known.set(verdict.text, verdict);
      });
    }
    return unknown.length > 0;
  }

  /** Spells each value as it will be stored. An edit that then changes nothing is dropped. */
  respelled(edits: Edit[]): Edit[] {
    const changed = edits.map((edit) => {
      const after = edit.after && [...edit.after];
      for (const column of typedColumns(edit)) {
        const verdict = this.verdictOn(column, after![column] ?? null);
        if (verdict?.kind === "fits") after![column] = verdict.text;
      }
      return { ...edit, after };
    });
    return withChanged(edits, changed);
  }

  /** Values known not to fit, and keys that two edits share. */
  problems(edits: Edit[], key: number[]): Problems {
    const problems: Problems = new Map();
    const add = (id: number, column: number, reason: string): void =>
      void problems.set(id, (problems.get(id) ?? new Map<number, string>()).set(column, reason));
    const holders = new Map<string, Edit>();
    for (const edit of edits) {
      if (!edit.after) continue;
      if (key.length > 0) {
        const identity = identityOf(edit.after, key);
        const rival = holders.get(identity);
        // The fault is with whichever row was given the key.
        const isOwn = edit.before !== null && identityOf(edit.before, key) === identity;
        if (rival) add((isOwn ? rival : edit).id, key[0]!, "Another edited row has this key.");
        else holders.set(identity, edit);
      }
      for (const column of typedColumns(edit)) {
        const verdict = this.verdictOn(column, edit.after[column] ?? null);
        if (verdict?.kind === "unfit") add(edit.id, column, verdict.reason);
      }
    }
    return problems;
  }
}
