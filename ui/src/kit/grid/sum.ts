// Adds up numbers as they are written, with no digit lost to floating point.
import type { Value } from "./source";

/** Leaves out NULL. Undefined if nothing is left, or if a value is not in plain decimal notation. */
export function sumOf(values: Value[]): string | undefined {
  const numbers = values.filter((value) => value !== null);
  if (numbers.length === 0 || !numbers.every((number) => /^-?\d+(\.\d+)?$/.test(number))) return undefined;
  const parts = numbers.map((number) => number.split("."));
  const scale = parts.reduce((most, [, fraction = ""]) => Math.max(most, fraction.length), 0);
  const total = parts.reduce((sum, [whole, fraction = ""]) => sum + BigInt(whole + fraction.padEnd(scale, "0")), 0n);
  const digits = (total < 0n ? -total : total).toString().padStart(scale + 1, "0");
  return `${total < 0n ? "-" : ""}${scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
}
