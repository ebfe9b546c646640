// What the operating system provides: file dialogs, file drops and the window.
import { invoke } from "@tauri-apps/api/core";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { getCurrentWindow } from "@tauri-apps/api/window";

interface PathRequest {
  kind: "files" | "folder" | "save";
  title: string;
  filters: { name: string; extensions: string[] }[];
  defaultName?: string;
}

/** The backend shows the dialog, since it lets the page reach only the paths that the user picked or dropped. */
function pickPaths(request: PathRequest): Promise<string[]> {
  return invoke("pick_paths", { request });
}

export async function pickFolder(): Promise<string | null> {
  return (await pickPaths({ kind: "folder", title: "Open a warehouse folder", filters: [] }))[0] ?? null;
}

export function pickDataFiles(): Promise<string[]> {
  return pickPaths({
    kind: "files",
    title: "Import files",
    filters: [
      { name: "Data files", extensions: ["csv", "tsv", "txt", "gz", "parquet", "xlsx", "xlsm", "xls", "ods"] },
      { name: "All files", extensions: ["*"] },
    ],
  });
}

export async function pickNewFile(title: string, defaultName: string): Promise<string | null> {
  const suffix = defaultName.split(".").at(-1) ?? "";
  const filters = [{ name: `.${suffix} files`, extensions: [suffix] }];
  return (await pickPaths({ kind: "save", title, filters, defaultName }))[0] ?? null;
}

export function closeWindow(): Promise<void> {
  return getCurrentWindow().close();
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
