// Every commit that touched one row, newest first, with the cells that each changed.
import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import type { ReactNode } from "react";
import type { BranchId } from "../../backend/model";
import { tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { CellText } from "../../kit/grid/cells";
import { Empty, Loaded } from "../../kit/states";
import { BranchBadge } from "../../kit/VersionBadge";
import "./history.css";
import { readRowEvents, type KeyPart, type RowEvent } from "./rowEvents";
import { showCommit } from "./selection";

/** `key` is in the order of the primary key. */
export function showRowHistory(of: BranchId, key: KeyPart[]): void {
  void showDialog((close) => <RowHistory of={of} rowKey={key} close={close} />);
}

function RowHistory({ of, rowKey, close }: { of: BranchId; rowKey: KeyPart[]; close: () => void }): ReactNode {
  const events = useQuery({
    queryKey: ["rowHistory", of, rowKey],
    queryFn: ({ signal }) => readRowEvents(of, rowKey, signal),
    gcTime: 0,
  });

  function open({ snapshotId }: RowEvent): void {
    close();
    showCommit(of, snapshotId);
  }

  return (
    <Dialog
      title={`History of ${rowKey.map(({ column, value }) => `${column} ${value}`).join(", ")}`}
      subtitle={
        <>
          {tableName(of.table)} on <BranchBadge branch={of.branch} />
        </>
      }
      size="medium"
      onDismiss={close}
      footer={
        <Button onPress={() => close()} autoFocus>
          Done
        </Button>
      }
    >
      <Loaded query={events} label="Looking for this row in every commit…">
        {(list) =>
          list.length === 0 ? (
            <Empty icon={History} title="No commit has this row">
              It has not been committed yet, or the commits that wrote it have expired.
            </Empty>
          ) : (
            <ol className="row-events selectable" aria-label="Commits that touched the row">
              {list.map((event) => (
                <EventItem key={event.snapshotId} event={event} onOpen={() => open(event)} />
              ))}
            </ol>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function EventItem({ event, onOpen }: { event: RowEvent; onOpen: () => void }): ReactNode {
  const { snapshotId, time, author, message, change, cells } = event;
  return (
    <li>
      <div className="row">
        <span className={`count ${change}`}>Row {change}</span>
        <div className="fill truncate">
          <strong>{message}</strong>
          <p className="entry-facts">{[`#${snapshotId}`, author, time].filter(Boolean).join(" · ")}</p>
        </div>
        <Button look="quiet" aria-label={`Show commit #${snapshotId}`} onPress={onOpen}>
          Show commit
        </Button>
      </div>
      <dl>
        {cells.map(({ column, cell }) => (
          <div key={column}>
            <dt className="muted">{column}</dt>
            <dd>
              <CellText cell={cell} />
            </dd>
          </div>
        ))}
      </dl>
    </li>
  );
}
