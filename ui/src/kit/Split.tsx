// Two panes with a divider that can be dragged, or moved with the arrow keys.
import type { ReactNode } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";

interface Props {
  label: string;
  orientation?: "horizontal" | "vertical";
  /** With a unit. A size in pixels stays put when the window is resized. */
  firstSize: string;
  leastSize: string;
  children: [ReactNode, ReactNode];
}

export function Split({ label, orientation, firstSize, leastSize, children: [first, second] }: Props): ReactNode {
  return (
    <Group orientation={orientation} className="split">
      <Panel
        className="pane"
        defaultSize={firstSize}
        minSize={leastSize}
        groupResizeBehavior={firstSize.endsWith("px") ? "preserve-pixel-size" : "preserve-relative-size"}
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
