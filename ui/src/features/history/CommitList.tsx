// The rows of the graph, and how the pointer and the keyboard select among them.
import { useMemo, type HTMLAttributes, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import type { History } from "../../backend/model";
import { isMenuKey, showContextMenu } from "../../kit/Menu";
import { VirtualList } from "../../kit/VirtualList";
import { dropTarget } from "../refs/drag";
import type { TableTab } from "../workspace/tabs";
import { commitActions } from "./commitActions";
import type { Entry } from "./entries";
import { EntryText } from "./EntryText";
import { ENTRY_HEIGHT, GraphCell } from "./GraphCell";
import { laneCount, layOut, type LaneRow } from "./lanes";
import { selectionState, type Selection } from "./selection";

interface Props {
  tab: TableTab;
  history: History;
  entries: Entry[];
  selected: Entry;
  onUnfold: (entry: Entry) => void;
}

type Item = Entry & { row: LaneRow };

export function CommitList({ tab, history, entries, selected, onUnfold }: Props): ReactNode {
  const { pinned, isPinHeld } = selectionState.useValue(tab.id);
  const { items, lanes } = useMemo(() => {
    const rows = layOut(entries);
    return { items: entries.map((entry, index): Item => ({ ...entry, row: rows[index]! })), lanes: laneCount(rows) };
  }, [entries]);
  const branches = history.branches.map(({ name }) => name);
  const select = (selection: Selection): void => selectionState.set(tab.id, selection);
  const choose = ({ key }: Entry): void => select({ chosen: key, ...(isPinHeld && { pinned, isPinHeld }) });

  function onClick(event: MouseEvent, entry: Entry): void {
    const isSecond = (event.ctrlKey || event.metaKey || event.shiftKey) && entry.key !== selected.key;
    if (isSecond) select({ chosen: entry.key, pinned: pinned ?? selected.key });
    else choose(entry);
  }

  function showMenu(at: MouseEvent | Element, entry: Entry): void {
    if (entry.kind === "gap") return;
    choose(entry);
    showContextMenu(at, "Actions for this commit", Object.values(commitActions(tab, history, entry.commit)));
  }

  function open(entry: Entry): void {
    if (entry.kind === "compactions") onUnfold(entry);
    if (entry.kind === "commit") commitActions(tab, history, entry.commit).view.run();
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const chosen = selected.key;
    if (isMenuKey(event))
      showMenu(event.currentTarget.querySelector("[aria-selected=true]") ?? event.currentTarget, selected);
    else if (event.key === "Enter") open(selected);
    else if (event.key === " ") select(pinned === chosen ? { chosen } : { chosen, pinned: chosen, isPinHeld: true });
    else if (event.key === "Escape") select({ chosen });
    else return;
    event.preventDefault();
  }

  const draw = (item: Item): HTMLAttributes<HTMLDivElement> => ({
    className: `entry ${item.kind === "commit" ? item.commit.kind : item.kind}${item.key === pinned ? " pinned" : ""}`,
    ...(item.kind !== "gap" && dropTarget({ branch: item.branch, commit: item.key })),
    onClick: (event) => onClick(event, item),
    onDoubleClick: () => open(item),
    onContextMenu: (event) => showMenu(event, item),
    children: (
      <>
        <GraphCell entry={item} row={item.row} lanes={lanes} branches={branches} />
        <EntryText tab={tab} history={history} entry={item} isPinned={item.key === pinned} />
      </>
    ),
  });

  return (
    <div className="pane" onKeyDown={onKeyDown}>
      <VirtualList
        role="listbox"
        label="Commits"
        items={items}
        rowHeight={ENTRY_HEIGHT}
        activeKey={selected.key}
        onActivate={choose}
        row={draw}
      />
    </div>
  );
}
