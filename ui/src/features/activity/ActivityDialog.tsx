// Everything done from this app to the open catalogs, newest first, each with its Undo.
import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Activity } from "../../backend/model";
import { read } from "../../backend/queries";
import { tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { formatAge, formatMoment } from "../../kit/format";
import { Listing } from "../../kit/Listing";
import { Loaded } from "../../kit/states";
import { undo } from "../review/proposals";

const MOST_LISTED = 200;

export function showActivity(): void {
  void showDialog((close) => <ActivityDialog close={close} />);
}

function ActivityDialog({ close }: { close: () => void }): ReactNode {
  const activities = useQuery({ ...read("list_activity", { limit: MOST_LISTED }), gcTime: 0 });
  return (
    <Dialog
      title="Activity"
      size="large"
      onDismiss={close}
      footer={
        <>
          <span className="muted fill">Undoing a change to rows makes a new commit, which you review first.</span>
          <Button onPress={() => close()}>Done</Button>
        </>
      }
    >
      <Loaded query={activities} label="Reading the activity log…">
        {(list) => (
          <div className="page" tabIndex={0}>
            <Listing
              title="Latest changes"
              headings={["When", "Table", "What", "Statement", "Actions"]}
              empty="Nothing yet. Imports, writes, branches and tags will be listed here."
            >
              {list.map(activityRow)}
            </Listing>
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function activityRow({ id, timeMillis, table, description, statement, canUndo }: Activity): ReactNode {
  return (
    <tr key={id}>
      <td className="muted brief" title={formatMoment(timeMillis)}>
        {formatAge(timeMillis)}
      </td>
      <td className="brief">{table && tableName(table)}</td>
      <th scope="row">{description}</th>
      <td className="wide truncate muted selectable" title={statement ?? undefined}>
        <code>{statement}</code>
      </td>
      <td>
        {canUndo && table && (
          <Button
            look="quiet"
            icon={Undo2}
            aria-label={`Undo: ${description}`}
            onPress={() => undo(table, id, description)}
          >
            Undo
          </Button>
        )}
      </td>
    </tr>
  );
}
