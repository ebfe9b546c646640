// Writes that are worked out from history: promote, restore, revert and undo.
import { call } from "../../backend/call";
import type { TableId, Version } from "../../backend/model";
import { describeVersion } from "../../backend/versions";
import { showDialog } from "../../kit/Dialog";
import { PromoteDialog } from "./PromoteDialog";
import { ProposalDialog, type Proposal } from "./ProposalDialog";

export function promote(table: TableId, source: string, target: string): void {
  void showDialog((close) => <PromoteDialog table={table} sides={{ source, target }} close={close} />);
}

function propose(proposal: Proposal): void {
  void showDialog((close) => <ProposalDialog proposal={proposal} close={close} />);
}

export function restore(table: TableId, branch: string, version: Version): void {
  propose({
    table,
    title: `Restore ${branch} to ${describeVersion(version)}`,
    send: (write, options) => call("restore", { table, branch, version, write }, options),
  });
}

export function revert(table: TableId, branch: string, snapshotId: number): void {
  propose({
    table,
    title: `Revert #${snapshotId} on ${branch}`,
    send: (write, options) => call("revert", { table, branch, snapshotId, write }, options),
  });
}

export function undo(table: TableId, id: string, description: string): void {
  propose({
    table,
    title: `Undo: ${description}`,
    send: (write, options) => call("undo", { id, write }, options),
  });
}
