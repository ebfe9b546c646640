// State that outlives its component, so that a grid comes back as it was left.
import { useState } from "react";

const remembered = new Map<string, unknown>();

/** With no `memory` it is plain state. `memory` must not change while the component lives. */
export function useRemembered<T>(memory: string | undefined, name: string, initial: T): [T, (value: T) => void] {
  const key = `${name} ${memory}`;
  const [value, setValue] = useState(() => (remembered.has(key) ? (remembered.get(key) as T) : initial));
  return [
    value,
    (next) => {
      if (memory !== undefined) remembered.set(key, next);
      setValue(next);
    },
  ];
}
