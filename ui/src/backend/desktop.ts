// What the operating system provides: file dialogs and file drops.
import { homeDir } from "@tauri-apps/api/path";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { open, save } from "@tauri-apps/plugin-dialog";

export async function pickFolder(): Promise<string | null> {
  // Left to itself GTK starts in "Recent", where it will not accept a typed path.
  return open({ title: "Open a warehouse folder", directory: true, defaultPath: await homeDir() });
}

export function pickDataFiles(): Promise<string[] | null> {
  return open({
    title: "Import files",
    multiple: true,
    filters: [
      { name: "Data files", extensions: ["csv", "tsv", "txt", "gz", "parquet", "xlsx", "xlsm", "xls", "ods"] },
      { name: "All files", extensions: ["*"] },
    ],
  });
}

export function pickNewFile(title: string, suggestedName: string): Promise<string | null> {
  const suffix = suggestedName.split(".").at(-1) ?? "";
  return save({ title, defaultPath: suggestedName, filters: [{ name: `.${suffix} files`, extensions: [suffix] }] });
}

export interface Point {
  x: number;
  y: number;
}

export interface DragWatcher {
  over: (at: Point) => void;
  drop: (paths: string[], at: Point) => void;
  leave: () => void;
}

/** Reports files dragged in from other windows, in CSS pixels. Returns the way to stop. */
export function watchFileDrags(watcher: DragWatcher): () => void {
  // Some platforms report one drop twice, so only the first after an entry counts.
  let entered = false;
  const listening = getCurrentWebview().onDragDropEvent(({ payload }) => {
    if (payload.type === "leave") return watcher.leave();
    const at = payload.position.toLogical(window.devicePixelRatio);
    if (payload.type === "enter") entered = payload.paths.length > 0;
    if (!entered) return;
    if (payload.type !== "drop") return watcher.over(at);
    entered = false;
    watcher.drop(payload.paths, at);
  });
  return () => void listening.then((stop) => stop());
}
