// One tab in the tab bar: what it shows, on which version, and whether it has unsaved work.
import { SquareTerminal, Table2, X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import * as Aria from "react-aria-components";
import { useShallow } from "zustand/shallow";
import { headOf, MAIN, tableName } from "../backend/versions";
import { colourClass } from "../features/connections/colours";
import { useConnection } from "../features/connections/useConnection";
import { useUnsavedBranches } from "../features/edit/drafts";
import { closeTabs, moveTab, placeOf, titleOf, useTab, useWorkspace, type Tab } from "../features/workspace/tabs";
import { shortcut } from "../kit/format";
import { showContextMenu, type Action } from "../kit/Menu";
import { VersionBadge } from "../kit/VersionBadge";

/** What a handle shows. Drawing one draws the whole bar again, so it must not follow a query's text. */
function lookOf(id: number, tabs: Tab[]): { title: string; catalog: string } | undefined {
  const tab = tabs.find((each) => each.id === id);
  return tab && { title: distinctTitle(tab, tabs), catalog: placeOf(tab).catalog };
}

export function TabHandle({ id }: { id: number }): ReactNode {
  const { title = "", catalog } = useWorkspace(useShallow(({ tabs }) => lookOf(id, tabs))) ?? {};
  const connection = useConnection(catalog);
  const close = (): void => closeTabs((each) => each.id === id);
  return (
    <Aria.Tab
      id={id}
      className={`tab-handle ${colourClass(connection)}`}
      onAuxClick={(event) => event.button === 1 && close()}
      onContextMenu={(event) => showContextMenu(event, `Actions for ${title}`, actionsFor(id))}
    >
      {({ isSelected }) => (
        <>
          <Label id={id} title={title} isSelected={isSelected} />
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
        </>
      )}
    </Aria.Tab>
  );
}

function Label({ id, title, isSelected }: { id: number; title: string; isSelected: boolean }): ReactNode {
  const tab = useTab(id);
  if (!tab) return null;
  const version = tab.kind === "table" ? tab.version : headOf(tab.scope.checkout?.branch ?? MAIN);
  return (
    <>
      {tab.kind === "table" ? <Table2 /> : <SquareTerminal />}
      <Title text={title} isSelected={isSelected} />
      {(version.kind !== "branch" || version.branch !== MAIN) && <VersionBadge version={version} />}
      <UnsavedMark tab={tab} />
    </>
  );
}

function Title({ text, isSelected }: { text: string; isSelected: boolean }): ReactNode {
  const element = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    if (isSelected) element.current?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isSelected]);
  return (
    <span ref={element} className="truncate">
      {text}
    </span>
  );
}

function UnsavedMark({ tab }: { tab: Tab }): ReactNode {
  const branches = useUnsavedBranches(tab.kind === "table" ? tab.table : null);
  const isUnsaved = tab.kind === "table" ? branches.length > 0 : tab.saved !== undefined && tab.saved.text !== tab.text;
  return isUnsaved && <span className="unsaved-mark" title="Has unsaved changes" aria-hidden />;
}

/** As much of a table's name as tells it from the other open tables. */
function distinctTitle(tab: Tab, tabs: Tab[]): string {
  if (tab.kind !== "table") return titleOf(tab);
  const { catalog, database, table } = tab.table;
  const namesakes = tabs.flatMap((each) =>
    each.kind === "table" && each.id !== tab.id && each.table.table === table ? [each.table] : [],
  );
  if (namesakes.some((other) => other.database === database)) return `${catalog}.${tableName(tab.table)}`;
  return namesakes.length > 0 ? tableName(tab.table) : table;
}

function actionsFor(id: number): Action[] {
  const { tabs } = useWorkspace.getState();
  const position = tabs.findIndex((tab) => tab.id === id);
  const isLast = position === tabs.length - 1;
  return [
    { label: "Close", run: () => closeTabs((tab) => tab.id === id) },
    { label: "Close other tabs", isDisabled: tabs.length === 1, run: () => closeTabs((tab) => tab.id !== id) },
    {
      label: "Close tabs to the right",
      isDisabled: isLast,
      run: () => closeTabs((tab) => tabs.indexOf(tab) > position),
    },
    { label: "Move left", startsGroup: true, isDisabled: position === 0, run: () => moveTab(id, position - 1) },
    { label: "Move right", isDisabled: isLast, run: () => moveTab(id, position + 1) },
  ];
}
