// What editing needs to know about the version in view.
import type { BranchId, Column, EditRules, Version } from "../../backend/model";

export interface EditedTable {
  of: BranchId;
  version: Version;
  columns: Column[];
  names: string[];
  /** The places of the primary key's columns, in the key's order. */
  key: number[];
  rules: EditRules;
}

export function forbidding(reason: string): EditRules {
  return { insert: reason, update: reason, delete: reason, columns: [] };
}

/** Null if anything can be edited. */
export function whyReadOnly(rules: EditRules): string | null {
  return rules.insert !== null && rules.delete !== null ? rules.update : null;
}
