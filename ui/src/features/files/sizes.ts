// Sizes of files, added up and as people read them.
import type { PartitionFiles } from "../../backend/model";

const UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];

export function formatBytes(bytes: number): string {
  let [size, unit] = [bytes, 0];
  for (; size >= 999.5 && unit < UNITS.length - 1; unit++) size /= 1000;
  return `${size.toFixed(unit > 0 && size < 99.95 ? 1 : 0)} ${UNITS[unit]}`;
}

export function total(partitions: PartitionFiles[], of: "files" | "bytes" | "records"): number {
  return partitions.reduce((sum, partition) => sum + partition[of], 0);
}
