// The operating system's menu bar.
import { Menu, MenuItem, PredefinedMenuItem, Submenu, type PredefinedMenuItemOptions } from "@tauri-apps/api/menu";

export type MenuEntry = { label: string; keys?: string } | { builtIn: PredefinedMenuItemOptions["item"] };

export interface MenuBar {
  enable: (isEnabled: (label: string) => boolean) => void;
}

/** `menus` is by title. Every labelled entry starts disabled. */
export async function showMenuBar(
  menus: Record<string, MenuEntry[]>,
  choose: (label: string) => void,
): Promise<MenuBar> {
  const labelled: { label: string; item: MenuItem; isEnabled: boolean }[] = [];

  async function make(entry: MenuEntry): Promise<MenuItem | PredefinedMenuItem> {
    if ("builtIn" in entry) return PredefinedMenuItem.new({ item: entry.builtIn });
    const { label, keys } = entry;
    const accelerator = keys?.replace("Mod", "CmdOrCtrl");
    const item = await MenuItem.new({ text: label, accelerator, enabled: false, action: () => choose(label) });
    labelled.push({ label, item, isEnabled: false });
    return item;
  }

  const items = await Promise.all(
    Object.entries(menus).map(async ([text, entries]) =>
      Submenu.new({ text, items: await Promise.all(entries.map(make)) }),
    ),
  );
  await (await Menu.new({ items })).setAsAppMenu();
  return {
    enable: (isEnabled) => {
      for (const entry of labelled.filter((each) => each.isEnabled !== isEnabled(each.label))) {
        entry.isEnabled = !entry.isEnabled;
        void entry.item.setEnabled(entry.isEnabled);
      }
    },
  };
}
