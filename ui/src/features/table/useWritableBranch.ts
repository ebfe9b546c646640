// Whether the version in view can be written to.
import type { BranchId } from "../../backend/model";
import { useConnection } from "../connections/useConnection";
import type { TableTab } from "../workspace/tabs";

/** Null on a tag, a past commit or a read-only connection. */
export function useWritableBranch({ table, version }: TableTab): BranchId | null {
  const isReadOnly = useConnection(table.catalog)?.readOnly;
  return version.kind === "branch" && !isReadOnly ? { table, branch: version.branch } : null;
}
