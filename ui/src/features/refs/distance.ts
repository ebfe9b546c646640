// Says how far a branch is from main.
import type { BranchInfo } from "../../backend/model";
import { formatCount } from "../../kit/format";

export function describeDistance({ head, ahead, behind }: BranchInfo): string {
  if (head === null) return "No commits";
  const parts = [ahead > 0 && `${formatCount(ahead)} ahead`, behind > 0 && `${formatCount(behind)} behind`];
  return parts.filter(Boolean).join(", ") || "Level with main";
}
