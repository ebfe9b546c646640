// Marks the parts of the window that stand for a place, so that a dropped file knows where it landed.
import type { Point } from "../../backend/desktop";
import type { Place } from "../workspace/tabs";

export function dropZone(place: Place): { "data-drop": string } {
  return { "data-drop": JSON.stringify(place) };
}

export function dropZoneAt({ x, y }: Point): { place: Place; box: DOMRect } | null {
  const zone = document.elementFromPoint(x, y)?.closest<HTMLElement>("[data-drop]");
  return zone ? { place: JSON.parse(zone.dataset.drop!) as Place, box: zone.getBoundingClientRect() } : null;
}
