// The native menu bar as Tauri's menu plugin holds it.
import type { Channel } from "@tauri-apps/api/core";

interface Item {
  text?: string;
  isEnabled: boolean;
  choose: () => void;
}

interface Payload {
  options?: { text?: string; enabled?: boolean };
  handler: Channel<string>;
  rid: number;
  enabled: boolean;
}

export class FakeMenuBar {
  private readonly items: Item[] = [];

  item(text: string): Item | undefined {
    return this.items.findLast((item) => item.text === text);
  }

  invoke(name: string, payload: unknown): unknown {
    const { options, handler, rid, enabled } = payload as Payload;
    if (name.endsWith("|set_enabled")) this.items[rid]!.isEnabled = enabled;
    if (!name.endsWith("|new")) return null;
    this.items.push({ text: options?.text, isEnabled: options?.enabled ?? true, choose: () => handler.onmessage("") });
    return [this.items.length - 1, `item-${this.items.length}`];
  }
}
