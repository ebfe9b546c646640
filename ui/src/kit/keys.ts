// Shortcuts, written as in "Mod+Shift+S", where Mod is Command on a Mac and Control elsewhere.

export const IS_MAC = navigator.userAgent.includes("Mac OS");

const MAC_SIGNS: Record<string, string> = { Mod: "⌘", Ctrl: "⌃", Shift: "⇧", Alt: "⌥" };

export function describeKeys(keys: string): string {
  if (!IS_MAC) return keys.replace("Mod", "Ctrl");
  return keys.replace(/(\w+)\+/g, (_, modifier: string) => MAC_SIGNS[modifier] ?? modifier);
}

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

export function matchesKeys(keys: string, press: Press): boolean {
  const parts = keys.split("+");
  const key = parts.pop()!.toLowerCase();
  const hasMod = parts.includes("Mod");
  return (
    press.ctrlKey === (parts.includes("Ctrl") || (hasMod && !IS_MAC)) &&
    press.metaKey === (hasMod && IS_MAC) &&
    press.shiftKey === parts.includes("Shift") &&
    press.altKey === parts.includes("Alt") &&
    keyOf(press) === key
  );
}

/** Goes by the key's position where a layout gives it no Latin letter, or a digit only with Shift. */
function keyOf({ key, code }: Press): string {
  const byPosition = code === "Tab" || code.startsWith("Digit") || (code.startsWith("Key") && !/^[ -~]$/.test(key));
  return (byPosition ? code.replace(/^(Key|Digit)/, "") : key).toLowerCase();
}
