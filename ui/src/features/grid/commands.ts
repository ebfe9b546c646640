// What can be done in a grid. One list feeds its menu, its keys and the palette.
import type { KeyboardEvent } from "react";
import { matchesKeys } from "../../kit/keys";
import type { Action } from "../../kit/Menu";

export interface GridCommand extends Action {
  otherKeys?: string[];
  /** Its keys work anywhere in the tab, not only in the grid, and the palette lists it. */
  isOfView?: boolean;
  isOutOfMenu?: boolean;
}

export function runByKey(commands: GridCommand[], event: KeyboardEvent): void {
  const { code, ctrlKey, metaKey, altKey, shiftKey } = event;
  const key = event.key === " " ? "Space" : event.key.replace("Arrow", "");
  const isPressed = (keys?: string): boolean =>
    !!keys && matchesKeys(keys, { key, code, ctrlKey, metaKey, altKey, shiftKey });
  const command = commands.find(({ keys, otherKeys = [] }) => [keys, ...otherKeys].some(isPressed));
  if (!command) return;
  event.preventDefault();
  if (!command.isDisabled) command.run();
}

export function menuOf(groups: GridCommand[][]): Action[] {
  return groups.flatMap((group) =>
    group.filter(({ isOutOfMenu }) => !isOutOfMenu).map((command, place) => ({ ...command, startsGroup: place === 0 })),
  );
}
