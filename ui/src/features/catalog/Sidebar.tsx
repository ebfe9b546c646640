// The left side of the window: search, the catalog tree, saved queries, and the ways to add a catalog.
import { useQuery } from "@tanstack/react-query";
import { FolderOpen, Plug, RefreshCw, RotateCcwClock, Search, Warehouse, X } from "lucide-react";
import { useState, type KeyboardEvent, type ReactNode } from "react";
import { Input, SearchField } from "react-aria-components";
import { read, refresh } from "../../backend/queries";
import { Button, IconButton } from "../../kit/Button";
import { shortcut } from "../../kit/format";
import { Empty, FailureNote, Loaded } from "../../kit/states";
import { showActivity } from "../activity/ActivityDialog";
import { newConnection } from "../connections/actions";
import { SavedQueryList } from "../sql/SavedQueryList";
import { useLastFailure } from "../workspace/announcements";
import "./catalog.css";
import { openFolder } from "./catalogs";
import { CatalogTree } from "./CatalogTree";

const SEARCH_ID = "table-search";

export function focusSearch(): void {
  document.querySelector<HTMLInputElement>(`#${SEARCH_ID}`)?.focus();
  document.querySelector<HTMLInputElement>(`#${SEARCH_ID}`)?.select();
}

export function focusTree(): void {
  document.querySelector<HTMLElement>(".sidebar [role=tree]")?.focus();
}

/** Enter opens the first thing found, and the down arrow goes to the tree. */
function leaveSearch({ key, target, currentTarget }: KeyboardEvent): void {
  if (!(target instanceof HTMLInputElement)) return;
  if (key === "Enter") currentTarget.querySelector<HTMLElement>(".tree-row.table, .tree-row.query")?.click();
  if (key === "ArrowDown") focusTree();
}

export function Sidebar(): ReactNode {
  const catalogs = useQuery(read("list_catalogs", null));
  const { failure } = useLastFailure();
  const [search, setSearch] = useState("");
  return (
    <nav className="pane sidebar" aria-label="Tables" onKeyDownCapture={leaveSearch}>
      <div className="sidebar-bar">
        <SearchField className="search" aria-label="Search tables" value={search} onChange={setSearch}>
          <Search />
          <Input id={SEARCH_ID} className="input" placeholder="Search tables" spellCheck={false} />
          {search === "" && <kbd>{shortcut("K")}</kbd>}
        </SearchField>
      </div>
      <Loaded query={catalogs} label="Opening catalogs…">
        {(list) =>
          list.length === 0 ? (
            <Empty icon={Warehouse} title="No warehouse is open" />
          ) : (
            <CatalogTree catalogs={list} search={search} />
          )
        }
      </Loaded>
      <SavedQueryList search={search} />
      <FailureNote
        failure={failure}
        action={<IconButton icon={X} label="Dismiss" onPress={() => useLastFailure.setState({ failure: null })} />}
      />
      <div className="sidebar-bar sidebar-foot">
        <Button look="quiet" icon={FolderOpen} onPress={openFolder}>
          Open folder…
        </Button>
        <span className="fill" />
        <IconButton icon={Plug} label="New connection…" onPress={newConnection} />
        <IconButton icon={RotateCcwClock} label="Activity and undo" onPress={showActivity} />
        <IconButton icon={RefreshCw} label="Refresh" keys={shortcut("R")} onPress={() => void refresh()} />
      </div>
    </nav>
  );
}
