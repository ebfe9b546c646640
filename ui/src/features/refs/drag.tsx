// Drags a branch onto another, or a tag onto a commit. It uses pointer events, as Tauri takes HTML drag-and-drop.
import type { PointerEvent as ReactPointerEvent, ReactNode } from "react";
import { create } from "zustand";
import type { History, TableId, Version } from "../../backend/model";
import { VersionBadge } from "../../kit/VersionBadge";
import { lineOf } from "../history/lines";
import { promote } from "../review/proposals";
import { tagOf } from "./facts";
import "./refs.css";
import { moveTag } from "./TagDialogs";

interface Drop {
  target: HTMLElement;
  /** What letting go here will do. */
  hint: string;
  run: () => void;
}

const useDrag = create<{ drag: { version: Version; x: number; y: number; hint?: string } | null }>(() => ({
  drag: null,
}));

/** A shorter move is a click. */
const LEAST_DISTANCE = 5;

export function dropTarget({ branch, commit }: { branch: string; commit?: string }): Record<string, unknown> {
  return { "data-branch": branch, "data-commit": commit };
}

export function dragHandle(table: TableId, history: History, version: Version): Record<string, unknown> {
  const onPointerDown = (event: ReactPointerEvent): void => {
    if (event.button === 0) follow(event, version, (element) => dropOn(element, table, history, version));
  };
  return { "data-draggable": true, onPointerDown };
}

function dropOn(element: Element, table: TableId, history: History, version: Version): Drop | undefined {
  const tag = tagOf(history, version);
  const target = element.closest<HTMLElement>(tag ? "[data-commit]" : "[data-branch]");
  if (!target) return undefined;
  if (tag) {
    const commit = lineOf(history, tag.branch).find(({ key }) => key === target.dataset.commit && key !== tag.commit);
    return commit && { target, hint: `Move to #${commit.snapshotId}`, run: () => moveTag(table, history, tag, commit) };
  }
  const branch = target.dataset.branch!;
  if (branch === version.branch) return undefined;
  return {
    target,
    hint: `Review what it would change in ${branch}`,
    run: () => promote(table, version.branch, branch),
  };
}

function follow(start: ReactPointerEvent, version: Version, dropAt: (element: Element) => Drop | undefined): void {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  let drop: Drop | undefined;

  function hover(next: Drop | undefined): void {
    drop?.target.removeAttribute("data-drop");
    drop = next;
    drop?.target.setAttribute("data-drop", "");
  }

  function move({ clientX: x, clientY: y }: PointerEvent): void {
    if (!useDrag.getState().drag && Math.hypot(x - start.clientX, y - start.clientY) < LEAST_DISTANCE) return;
    const under = document.elementFromPoint(x, y);
    hover(under ? dropAt(under) : undefined);
    useDrag.setState({ drag: { version, x, y, hint: drop?.hint } });
  }

  function stop(): void {
    listening.abort();
    hover(undefined);
    useDrag.setState({ drag: null });
  }

  function letGo(): void {
    const dropped = drop;
    stop();
    dropped?.run();
  }

  window.addEventListener("pointermove", move, options);
  window.addEventListener("pointerup", letGo, options);
  window.addEventListener("pointercancel", stop, options);
  window.addEventListener("blur", stop, options);
  window.addEventListener("keydown", ({ key }) => key === "Escape" && stop(), options);
}

/** Follows the pointer while something is dragged. */
export function DragLabel(): ReactNode {
  const { drag } = useDrag();
  if (!drag) return null;
  const advice = drag.version.kind === "tag" ? "Drop on a commit of its branch" : "Drop on another branch";
  return (
    <div className="drag-label row" role="status" aria-label="Dragging" style={{ left: drag.x + 12, top: drag.y + 12 }}>
      <VersionBadge version={drag.version} />
      {drag.hint ?? <span className="muted">{advice}</span>}
    </div>
  );
}
