// A long tree or list that draws only the rows in view and keeps one of them active.
import { useVirtualizer } from "@tanstack/react-virtual";
import {
  useEffect,
  useId,
  useRef,
  type HTMLAttributes,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from "react";
import { clamp } from "./format";
import { isMenuKey, showContextMenu, type Action } from "./Menu";

interface Props<T> {
  role: "tree" | "listbox";
  label: string;
  items: T[];
  rowHeight: number;
  activeKey: string | undefined;
  onActivate: (item: T) => void;
  /** Any key that does not move up or down. Returns whether it was used. */
  onKey?: (key: string, active: T) => boolean;
  /** What a right click on a row, or the menu key, offers. */
  menu?: (item: T) => { label: string; actions: Action[] } | null;
  row: (item: T) => HTMLAttributes<HTMLDivElement>;
}

export function VirtualList<T extends { key: string }>(props: Props<T>): ReactNode {
  const { role, label, items, rowHeight, activeKey, onActivate, onKey, menu, row } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const active = items.findIndex(({ key }) => key === activeKey);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  useEffect(() => {
    if (active >= 0) virtualizer.scrollToIndex(active);
  }, [active, virtualizer]);

  function showMenu(at: MouseEvent | Element, item: T): void {
    const offered = menu?.(item);
    if (!offered) return;
    onActivate(item);
    showContextMenu(at, offered.label, offered.actions);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey) return;
    const page = Math.floor(event.currentTarget.clientHeight / rowHeight);
    const all = items.length;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -all, End: all }[event.key];
    const item = items[clamp(active + (step ?? 0), 0, all - 1)];
    if (!item) return;
    if (step !== undefined) onActivate(item);
    else if (isMenuKey(event)) showMenu(document.getElementById(`${id}-${active}`) ?? event.currentTarget, item);
    else if (!onKey?.(event.key, item)) return;
    event.preventDefault();
  }

  const drawn = virtualizer.getVirtualItems();
  return (
    <div
      ref={scroller}
      className="virtual-list"
      role={role}
      aria-label={label}
      aria-activedescendant={drawn.some(({ index }) => index === active) ? `${id}-${active}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div role="presentation" style={{ height: virtualizer.getTotalSize() }}>
        {drawn.map(({ index, start }) => {
          const item = items[index]!;
          return (
            <div
              key={item.key}
              id={`${id}-${index}`}
              role={role === "tree" ? "treeitem" : "option"}
              aria-selected={index === active}
              onClick={() => onActivate(item)}
              onContextMenu={(event) => showMenu(event, item)}
              {...row(item)}
              style={{ top: start, height: rowHeight }}
            />
          );
        })}
      </div>
    </div>
  );
}
