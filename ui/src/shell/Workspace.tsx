// The tabs of open tables and queries. Once shown, each stays mounted, so it keeps its place and its running work.
import { Plus } from "lucide-react";
import { memo, useState, type ReactNode } from "react";
import * as Aria from "react-aria-components";
import { useCurrentPlace } from "../features/catalog/catalogs";
import { startQuery } from "../features/sql/startQuery";
import "../features/workspace/session";
import { activateTab, useTab, useTabIds, useWorkspace } from "../features/workspace/tabs";
import { IconButton } from "../kit/Button";
import { IsInFront } from "../kit/commands";
import { deferred } from "../kit/deferred";
import { shortcut } from "../kit/format";
import { Contained, Loading } from "../kit/states";
import { TabHandle } from "./TabHandle";
import { useTabFocus } from "./useTabFocus";
import { Welcome } from "./Welcome";

const OPENING = <Loading label="Opening…" />;
const TableView = deferred(async () => (await import("../features/table/TableView")).TableView, OPENING);
const QueryView = deferred(async () => (await import("../features/sql/QueryView")).QueryView, OPENING);

export function Workspace(): ReactNode {
  const ids = useTabIds();
  const activeId = useWorkspace((workspace) => workspace.activeId);
  const place = useCurrentPlace();
  const rememberFocus = useTabFocus(activeId);
  return (
    <main className="pane">
      {ids.length === 0 ? (
        <Welcome />
      ) : (
        <Aria.Tabs
          className="pane"
          selectedKey={activeId ?? undefined}
          onSelectionChange={(id) => activateTab(Number(id))}
        >
          <div className="tab-bar">
            <Aria.TabList aria-label="Open tables and queries">
              {ids.map((id) => (
                <TabHandle key={id} id={id} />
              ))}
            </Aria.TabList>
            <IconButton
              icon={Plus}
              label="New query"
              keys={shortcut("T")}
              isDisabled={!place}
              onPress={() => place && startQuery(place)}
            />
          </div>
          <div className="tab-panels" onFocus={rememberFocus}>
            {/* In a fixed order, since a panel that moves in the document loses its scroll position. */}
            {ids
              .toSorted((a, b) => a - b)
              .map((id) => (
                <Aria.TabPanel key={id} id={id} className="pane" shouldForceMount>
                  <TabContent id={id} isInFront={id === activeId} />
                </Aria.TabPanel>
              ))}
          </div>
        </Aria.Tabs>
      )}
    </main>
  );
}

/** A tab that a restart brought back reads nothing until it is first shown. */
const TabContent = memo(function TabContent({ id, isInFront }: { id: number; isInFront: boolean }): ReactNode {
  const tab = useTab(id);
  const [wasShown, setShown] = useState(isInFront);
  if (isInFront && !wasShown) setShown(true);
  if (!tab || !wasShown) return null;
  return (
    <IsInFront value={isInFront}>
      <Contained>{tab.kind === "table" ? <TableView tab={tab} /> : <QueryView tab={tab} />}</Contained>
    </IsInFront>
  );
});
