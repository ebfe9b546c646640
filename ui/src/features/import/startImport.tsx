// The two ways into the import sheet: with files in hand, or through the file dialog.
import { pickDataFiles } from "../../backend/desktop";
import { showDialog } from "../../kit/Dialog";
import { reportingFailure } from "../workspace/announcements";
import type { Place } from "../workspace/tabs";
import { ImportSheet } from "./ImportSheet";

export function startImport(paths: string[], place: Place): void {
  void showDialog((close) => <ImportSheet paths={paths} place={place} close={close} />);
}

export function pickAndImport(place: Place): void {
  reportingFailure(async () => {
    const paths = await pickDataFiles();
    if (paths.length > 0) startImport(paths, place);
  });
}
