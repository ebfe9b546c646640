// The tabs of open tables and queries. Each stays mounted, so it keeps its place and its running work.
import { Plus, SquareTerminal, Table2, X } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";
import { headOf, MAIN } from "../backend/versions";
import { useCurrentPlace } from "../features/catalog/catalogs";
import { QueryView } from "../features/sql/QueryView";
import { startQuery } from "../features/sql/startQuery";
import { TableView } from "../features/table/TableView";
import { activateTab, closeTabs, useWorkspace, type Tab } from "../features/workspace/tabs";
import { IconButton } from "../kit/Button";
import { IsInFront } from "../kit/commands";
import { shortcut } from "../kit/format";
import { Contained } from "../kit/states";
import { VersionBadge } from "../kit/VersionBadge";
import { Welcome } from "./Welcome";

export function Workspace(): ReactNode {
  const { tabs, activeId } = useWorkspace();
  const place = useCurrentPlace();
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
          <div className="tab-panels">
            {tabs.map((tab) => (
              <Aria.TabPanel key={tab.id} id={tab.id} className="pane" shouldForceMount>
                <IsInFront value={tab.id === activeId}>
                  <Contained>{tab.kind === "table" ? <TableView tab={tab} /> : <QueryView tab={tab} />}</Contained>
                </IsInFront>
              </Aria.TabPanel>
            ))}
          </div>
        </Aria.Tabs>
      )}
    </main>
  );
}

function TabHandle({ id, tab }: { id: number; tab: Tab }): ReactNode {
  const isTable = tab.kind === "table";
  const title = isTable ? tab.table.table : `Query ${tab.number}`;
  const version = isTable ? tab.version : headOf(tab.scope.checkout?.branch ?? MAIN);
  const close = (): void => closeTabs((each) => each.id === id);
  return (
    <Aria.Tab id={id} className="tab-handle" onAuxClick={(event) => event.button === 1 && close()}>
      {isTable ? <Table2 /> : <SquareTerminal />}
      <span className="truncate">{title}</span>
      {(version.kind !== "branch" || version.branch !== MAIN) && <VersionBadge version={version} />}
      {/* A tab cannot hold a button, so the keyboard closes it with the shortcut. */}
      <span
        className="closer"
        aria-hidden
        title={`Close (${shortcut("W")})`}
        onPointerDown={(event) => event.stopPropagation()}
        onClick={(event) => {
          event.stopPropagation();
          close();
        }}
      >
        <X />
      </span>
    </Aria.Tab>
  );
}
