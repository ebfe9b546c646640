// Two panes with a divider that can be dragged, or moved with the arrow keys.
import { useState, type ReactNode } from "react";
import { Group, Panel, Separator, usePanelRef } from "react-resizable-panels";
import { create } from "zustand";
import { keep } from "../backend/kept";

/** By name, the size of each first pane that the user has resized. */
const useLayout = create<Record<string, string>>(() => ({}));
keep(useLayout, { name: "layout", title: "pane sizes", format: 1, save: (sizes) => sizes, restore: (sizes) => sizes });

interface Props {
  label: string;
  /** With a name, the divider stays where the user left it, even after a restart. */
  name?: string;
  orientation?: "horizontal" | "vertical";
  /** With a unit. A size in pixels stays put when the window is resized. */
  firstSize: string;
  leastSize: string;
  children: [ReactNode, ReactNode];
}

export function Split({ label, name, orientation, firstSize, leastSize, children: [first, second] }: Props): ReactNode {
  const panel = usePanelRef();
  const [startingSize] = useState(() => (name && useLayout.getState()[name]) || firstSize);
  const isInPixels = firstSize.endsWith("px");

  function remember(): void {
    const size = panel.current?.getSize();
    if (!name || !size) return;
    useLayout.setState({ [name]: isInPixels ? `${Math.round(size.inPixels)}px` : `${size.asPercentage}%` });
  }

  return (
    <Group
      orientation={orientation}
      className="split"
      // The pane has its new size only once it has been drawn.
      onLayoutChanged={(_, { isUserInteraction }) => isUserInteraction && requestAnimationFrame(remember)}
    >
      <Panel
        panelRef={panel}
        className="pane"
        defaultSize={startingSize}
        minSize={leastSize}
        groupResizeBehavior={isInPixels ? "preserve-pixel-size" : "preserve-relative-size"}
      >
        {first}
      </Panel>
      <Separator className="divider" aria-label={label} />
      <Panel className="pane" minSize={leastSize}>
        {second}
      </Panel>
    </Group>
  );
}
