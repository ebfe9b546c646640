// Everything done from this app to the open catalogs, newest first, each with its Undo.
import { useQuery } from "@tanstack/react-query";
import { History, SearchX, Undo2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Activity } from "../../backend/model";
import { read } from "../../backend/queries";
import { tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { formatAge, formatMoment } from "../../kit/format";
import { matcher } from "../../kit/matching";
import { SearchBox } from "../../kit/SearchBox";
import { Empty, Loaded } from "../../kit/states";
import { undo } from "../review/proposals";
import "./activity.css";

const SHOWN_STEP = 100;
const EVERY_ENTRY = 2 ** 31;

export function showActivity(): void {
  void showDialog((close) => <ActivityDialog close={close} />);
}

function ActivityDialog({ close }: { close: () => void }): ReactNode {
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(SHOWN_STEP);
  const isSearching = search.trim() !== "";
  const activities = useQuery({
    // One more than is shown tells whether there are older ones.
    ...read("list_activity", { limit: isSearching ? EVERY_ENTRY : shown + 1 }),
    placeholderData: (previous) => previous,
    gcTime: 0,
  });

  function matches({ table, description, statement }: Activity): boolean {
    return matcher(search)([table && tableName(table), description, statement].join("\n"));
  }

  function list(matching: Activity[]): ReactNode {
    if (matching.length === 0) {
      return isSearching ? (
        <Empty icon={SearchX} title="Nothing matches" />
      ) : (
        <Empty icon={History} title="Nothing yet">
          Every import, edit, merge, branch and tag that you make is listed here, with its Undo.
        </Empty>
      );
    }
    return (
      <div className="activities" tabIndex={0}>
        <ol aria-label="Latest changes">{matching.slice(0, shown).map(activityItem)}</ol>
        {matching.length > shown && (
          <Button look="quiet" onPress={() => setShown(shown + SHOWN_STEP)}>
            Show older
          </Button>
        )}
      </div>
    );
  }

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
      <div className="toolbar ruled">
        <SearchBox label="Search activity" value={search} onChange={setSearch} />
      </div>
      <Loaded query={activities} label="Reading the activity log…">
        {(all) => list(all.filter(matches))}
      </Loaded>
    </Dialog>
  );
}

function activityItem({ id, timeMillis, table, description, statement, canUndo }: Activity): ReactNode {
  return (
    <li key={id} className="row">
      <span className="muted" title={formatMoment(timeMillis)}>
        {formatAge(timeMillis)}
      </span>
      <span className="truncate" title={table ? `${table.catalog}.${tableName(table)}` : undefined}>
        {table && tableName(table)}
      </span>
      <div className="selectable">
        <p>{description}</p>
        {statement && (
          <p className="muted truncate" title={statement}>
            <code>{statement}</code>
          </p>
        )}
      </div>
      {canUndo && table ? (
        <Button icon={Undo2} aria-label={`Undo: ${description}`} onPress={() => undo(table, id, description)}>
          Undo
        </Button>
      ) : (
        <span className="muted">Cannot be undone</span>
      )}
    </li>
  );
}
