// Follows files dragged over the window, says where they would go, and starts the import when they are dropped.
import { FileUp } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { watchFileDrags, type Point } from "../../backend/desktop";
import { tableName } from "../../backend/versions";
import { isDialogShowing } from "../../kit/Dialog";
import { useCurrentPlace } from "../catalog/catalogs";
import { useConnection } from "../connections/useConnection";
import { tableAt, versionInView, type Place } from "../workspace/tabs";
import { dropZoneAt } from "./dropZones";
import { startImport } from "./startImport";

interface Landing {
  /** Null while no catalog is open. */
  place: Place | null;
  box: DOMRect;
}

export function DropOverlay(): ReactNode {
  const current = useCurrentPlace();
  const [landing, setLanding] = useState<Landing | null>(null);
  const connection = useConnection(landing?.place?.catalog);

  const landingAt = useEffectEvent((at: Point): Landing | null => {
    if (isDialogShowing()) return null;
    const place = current && { catalog: current.catalog, database: current.database };
    return dropZoneAt(at) ?? { place, box: document.body.getBoundingClientRect() };
  });

  useEffect(
    () =>
      watchFileDrags({
        over: (at) => setLanding(landingAt(at)),
        leave: () => setLanding(null),
        drop: (paths, at) => {
          setLanding(null);
          const place = landingAt(at)?.place;
          if (place) startImport(paths, place);
        },
      }),
    [],
  );

  if (!landing) return null;
  const { left, top, width, height } = landing.box;
  return (
    <div className="drop-overlay">
      <div className="drop-outline" style={{ left, top, width, height }} />
      <div className="drop-label" role="status" aria-label="Where the file will go">
        <FileUp />
        {connection?.readOnly ? `${connection.name} is read-only` : describeLanding(landing.place)}
      </div>
    </div>
  );
}

function describeLanding(place: Place | null): string {
  if (!place) return "Open a folder first, to hold the table";
  const table = tableAt(place);
  if (table) return `Drop to import into ${tableName(table)} on ${versionInView(table).branch}`;
  return `Drop to import as a new table in ${place.database ?? place.catalog}`;
}
