// The saved queries, under the catalog tree.
import { useQuery } from "@tanstack/react-query";
import { ChevronRight, FileCode, Pencil, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "react-aria-components";
import type { SavedQuery } from "../../backend/model";
import { read } from "../../backend/queries";
import { matcher } from "../../kit/matching";
import type { Action } from "../../kit/Menu";
import { FailureNote } from "../../kit/states";
import { VirtualList } from "../../kit/VirtualList";
import { useCurrentPlace, useSidebar } from "../catalog/catalogs";
import { deleteSavedQuery, openSavedQuery, renameSavedQuery } from "./savedQueries";

const ROW_HEIGHT = 26;
const MOST_ROWS = 7;

export function SavedQueryList({ search }: { search: string }): ReactNode {
  const list = useQuery(read("list_queries", null));
  const isShown = useSidebar(({ areQueriesShown }) => areQueriesShown);
  const place = useCurrentPlace();
  const [activeKey, setActiveKey] = useState<string>();
  const matches = matcher(search);
  const queries = (list.data?.queries ?? [])
    .filter(({ name }) => matches(name))
    .map((query) => ({ ...query, key: query.name }));
  if (queries.length === 0) return <FailureNote failure={list.error} />;

  const actionsFor = (query: SavedQuery): Action[] => [
    { label: "Open", icon: FileCode, keys: "Enter", run: () => openSavedQuery(query, place) },
    { label: "Rename…", icon: Pencil, keys: "F2", run: () => renameSavedQuery(query) },
    { label: "Delete…", icon: Trash2, keys: "Delete", isDangerous: true, run: () => deleteSavedQuery(query) },
  ];

  return (
    <div className="saved-queries">
      <Button
        className="unfolder"
        aria-expanded={isShown}
        onPress={() => useSidebar.setState({ areQueriesShown: !isShown })}
      >
        <ChevronRight />
        Saved queries
      </Button>
      {isShown && (
        <div className="pane" style={{ flex: "none", height: Math.min(queries.length, MOST_ROWS) * ROW_HEIGHT + 4 }}>
          <VirtualList
            role="listbox"
            label="Saved queries"
            items={queries}
            rowHeight={ROW_HEIGHT}
            activeKey={activeKey}
            onActivate={({ key }) => setActiveKey(key)}
            onKey={(key, query) => {
              const action = actionsFor(query).find(({ keys }) => keys === key);
              action?.run();
              return action !== undefined;
            }}
            menu={(query) => ({ label: `Actions for ${query.name}`, actions: actionsFor(query) })}
            row={(query) => ({
              className: "tree-row query",
              title: query.name,
              onClick: () => {
                setActiveKey(query.key);
                openSavedQuery(query, place);
              },
              children: (
                <>
                  <FileCode />
                  <span className="truncate">{query.name}</span>
                </>
              ),
            })}
          />
        </div>
      )}
    </div>
  );
}
