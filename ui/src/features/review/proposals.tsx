// Writes that are worked out from history: promote, restore and revert.
import { call } from "../../backend/call";
import type { TableId, Version } from "../../backend/model";
import { describeVersion, FOR_REVIEW } from "../../backend/versions";
import { showDialog } from "../../kit/Dialog";
import { ProposalDialog, type Proposal } from "./ProposalDialog";

function propose(proposal: Proposal): void {
  void showDialog((close) => <ProposalDialog proposal={proposal} close={close} />);
}

export function promote(table: TableId, source: string, target: string): void {
  propose({
    table,
    title: `Promote ${source} to ${target}`,
    sides: { source, target },
    methodTitles: {
      fastForward: `Fast-forward ${target} to ${source}`,
      merge: `Merge ${source} into ${target}`,
      replace: `Replace ${target} with ${source}`,
    },
    stage: (method, options) => call("promote", { table, source, target, method, write: FOR_REVIEW }, options),
  });
}

export function restore(table: TableId, branch: string, version: Version): void {
  propose({
    table,
    title: `Restore ${branch} to ${describeVersion(version)}`,
    sides: { source: describeVersion(version), target: branch },
    stage: (_, options) => call("restore", { table, branch, version, write: FOR_REVIEW }, options),
  });
}

export function revert(table: TableId, branch: string, snapshotId: number): void {
  propose({
    table,
    title: `Revert #${snapshotId} on ${branch}`,
    sides: { source: `before #${snapshotId}`, target: branch },
    stage: (_, options) => call("revert", { table, branch, snapshotId, write: FOR_REVIEW }, options),
  });
}
