// A connection's colour, which marks its part of the tree, its tabs and the status bar.
import type { Colour, Connection } from "../../backend/model";
import "./connections.css";

export const COLOURS: Colour[] = ["red", "orange", "green", "blue", "purple"];

/** The classes that set `--connection`. */
export function colourClass(connection: Pick<Connection, "colour"> | undefined): string {
  return connection?.colour ? `coloured colour-${connection.colour}` : "";
}
