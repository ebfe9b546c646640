// The tabs of open tables and queries. Once shown, each stays mounted, so it keeps its place and its running work.
import { Plus } from "lucide-react";
import { lazy, memo, Suspense, useState, type ReactNode } from "react";
import * as Aria from "react-aria-components";
import { useCurrentPlace } from "../features/catalog/catalogs";
import { startQuery } from "../features/sql/startQuery";
import { TableView } from "../features/table/TableView";
import "../features/workspace/session";
import { activateTab, useWorkspace, type Tab } from "../features/workspace/tabs";
import { IconButton } from "../kit/Button";
import { IsInFront } from "../kit/commands";
import { shortcut } from "../kit/format";
import { Contained, Loading } from "../kit/states";
import { TabHandle } from "./TabHandle";
import { useTabFocus } from "./useTabFocus";
import { Welcome } from "./Welcome";

// The editor is a third of the page's code.
const QueryView = lazy(() => import("../features/sql/QueryView"));

export function Workspace(): ReactNode {
  const { tabs, activeId } = useWorkspace();
  const place = useCurrentPlace();
  const rememberFocus = useTabFocus(activeId);
  return (
    <main className="pane">
      {tabs.length === 0 ? (
        <Welcome />
      ) : (
        <Aria.Tabs
          className="pane"
          selectedKey={activeId ?? undefined}
          onSelectionChange={(id) => activateTab(Number(id))}
        >
          <div className="tab-bar">
            <Aria.TabList aria-label="Open tables and queries" items={tabs}>
              {(tab) => <TabHandle id={tab.id} tab={tab} />}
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
            {tabs
              .toSorted((a, b) => a.id - b.id)
              .map((tab) => (
                <Aria.TabPanel key={tab.id} id={tab.id} className="pane" shouldForceMount>
                  <TabContent tab={tab} isInFront={tab.id === activeId} />
                </Aria.TabPanel>
              ))}
          </div>
        </Aria.Tabs>
      )}
    </main>
  );
}

/** A tab that a restart brought back reads nothing until it is first shown. */
const TabContent = memo(function TabContent({ tab, isInFront }: { tab: Tab; isInFront: boolean }): ReactNode {
  const [wasShown, setShown] = useState(isInFront);
  if (isInFront && !wasShown) setShown(true);
  if (!wasShown) return null;
  return (
    <IsInFront value={isInFront}>
      <Contained>
        <Suspense fallback={<Loading label="Opening…" />}>
          {tab.kind === "table" ? <TableView tab={tab} /> : <QueryView tab={tab} />}
        </Suspense>
      </Contained>
    </IsInFront>
  );
});
