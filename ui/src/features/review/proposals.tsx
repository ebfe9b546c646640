// Writes that are worked out from history: promote, restore, revert and undo.
import { call } from "../../backend/call";
import type { TableId, Version } from "../../backend/model";
import { describeVersion } from "../../backend/versions";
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
    send: (write, options, method) => call("promote", { table, source, target, method, write }, options),
  });
}

export function restore(table: TableId, branch: string, version: Version): void {
  propose({
    table,
    title: `Restore ${branch} to ${describeVersion(version)}`,
    sides: { source: describeVersion(version), target: branch },
    send: (write, options) => call("restore", { table, branch, version, write }, options),
  });
}

export function revert(table: TableId, branch: string, snapshotId: number): void {
  propose({
    table,
    title: `Revert #${snapshotId} on ${branch}`,
    sides: { source: `before #${snapshotId}`, target: branch },
    send: (write, options) => call("revert", { table, branch, snapshotId, write }, options),
  });
}

export function undo(table: TableId, id: string, description: string): void {
  propose({
    table,
    title: `Undo: ${description}`,
    sides: { source: "Undone", target: "Now" },
    send: (write, options) => call("undo", { id, write }, options),
  });
}
