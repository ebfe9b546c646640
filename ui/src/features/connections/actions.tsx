// Adds, edits and removes connections, and explains one that fails.
import { call, type Failure } from "../../backend/call";
import type { CatalogInfo } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { ask } from "../../kit/ask";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { FailureNote } from "../../kit/states";
import { showNew } from "../catalog/catalogs";
import { announce } from "../workspace/announcements";
import { followRename } from "../workspace/following";
import { leavePlace } from "../workspace/tabs";
import { ConnectionDialog } from "./ConnectionDialog";

export function newConnection(): void {
  editConnection(null);
}

export function editConnection(saved: CatalogInfo | null): void {
  void showDialog<CatalogInfo | null>((close) => <ConnectionDialog saved={saved} close={close} />).then((catalog) => {
    if (!catalog) return;
    if (saved) followRename({ catalog: saved.name }, { catalog: catalog.name });
    showNew({ catalog: catalog.name });
    announce(`Saved connection ${catalog.name}`);
  });
}

export function removeConnection({ name: catalog, location, secrets }: CatalogInfo): void {
  void ask({
    title: `Remove ${catalog}`,
    explanation: `Anabranch forgets this connection${secrets.length > 0 ? " and its secrets" : ""}. The tables in ${location} stay as they are.`,
    verb: "Remove connection",
    act: async (_, options) => {
      await call("close_catalog", { catalog }, options);
      leavePlace({ catalog });
      void refresh();
      announce(`Removed connection ${catalog}`);
    },
  });
}

/** In full, since a row of the tree has room for only a few words. */
export function explainFailure(connection: CatalogInfo, failure: Failure): void {
  void showDialog<(() => unknown) | null>((close) => (
    <Dialog
      title={`Cannot list ${connection.name}`}
      onDismiss={() => close(null)}
      onSubmit={() => close(refresh)}
      footer={
        <>
          <Button onPress={() => close(() => editConnection(connection))}>Edit connection…</Button>
          <Button type="submit" look="primary" autoFocus>
            Try again
          </Button>
        </>
      }
    >
      <FailureNote failure={failure} />
    </Dialog>
  )).then((next) => next?.());
}
