// The version in view, what it allows, and the edits that wait on it.
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Column, EditRules, TableVersion } from "../../backend/model";
import { read } from "../../backend/queries";
import { describeVersion } from "../../backend/versions";
import { useConnection } from "../connections/useConnection";
import { hasColumns, useDraft, type Draft } from "./drafts";
import { forbidding, type EditedTable } from "./EditedTable";
import type { Edit } from "./edits";

const NONE: Edit[] = [];
const UNTIL_KNOWN: EditRules = { insert: null, update: null, delete: null, columns: [] };

interface Edited {
  table: EditedTable;
  draft: Omit<Draft, "of">;
  /** The draft's, unless they were made with other columns. */
  edits: Edit[];
}

export function useEditedTable({ table, version }: TableVersion, columns: Column[], keyNames: string[]): Edited {
  const of = { table, branch: version.branch };
  const isBranch = version.kind === "branch";
  const names = useMemo(() => columns.map(({ name }) => name), [columns]);
  const key = useMemo(() => keyNames.map((name) => names.indexOf(name)), [keyNames, names]);
  const stored = useDraft(isBranch ? of : null);
  const fits = hasColumns(stored, names);
  const isWaiting = !fits && stored.edits.length > 0;
  const asked = useQuery({ ...read("edit_rules", { table, version }), enabled: isBranch });

  const reason = [
    useConnection(table.catalog)?.readOnly && `The connection ${table.catalog} is read-only. Edit it to allow writing.`,
    !isBranch && `This is ${describeVersion(version)}, which cannot change. Branch from here to edit its rows.`,
    isWaiting && "Earlier edits were made with other columns. Carry them over or discard them first.",
    !asked.data && asked.error?.message,
  ].find(Boolean);
  // The backend applies its rules again at the commit.
  const rules = reason ? forbidding(reason) : (asked.data ?? UNTIL_KNOWN);

  return {
    table: { of, version, columns, names, key, rules },
    draft: fits ? stored : { ...stored, past: [], future: [] },
    edits: fits ? stored.edits : NONE,
  };
}
