// Reads a cell's text by its column's type, for the inspector. No value passes through a number on its way to the screen.
import type { Column } from "../../backend/model";

export type Family = "text" | "bytes" | "vector" | "nested" | "scalar";

export function familyOf({ sqlType }: Column): Family {
  if (/^(STRING|(VAR)?CHAR)\b/.test(sqlType)) return "text";
  if (/^(BYTES|BLOB|(VAR)?BINARY)\b/.test(sqlType)) return "bytes";
  if (/^VECTOR\b/.test(sqlType)) return "vector";
  return /^(ARRAY|MAP|MULTISET|ROW|STRUCT|VARIANT)\b/.test(sqlType) ? "nested" : "scalar";
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const DEEPEST_INDENT = 40;

/** Undefined unless `text` is a JSON object or array. Works on tokens, as parsing would round long numbers. */
export function indentedJson(text: string): string | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  let depth = 0;
  const newLine = (step: number): string => `\n${"  ".repeat(Math.min((depth += step), DEEPEST_INDENT))}`;
  const pieces = text.match(JSON_TOKEN)!.map((token) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    return token === "," ? token + newLine(0) : token === ":" ? ": " : token;
  });
  return pieces.join("");
}

/** Undefined unless `hex` is whole bytes: an edit may not be. */
export function bytesOf(hex: string): Uint8Array<ArrayBuffer> | undefined {
  if (hex.length % 2 === 1 || /[^0-9a-f]/i.test(hex)) return undefined;
  return new Uint8Array(hex.length / 2).map((_, index) => parseInt(hex.slice(index * 2, index * 2 + 2), 16));
}

const BYTES_PER_LINE = 8;

export function hexDump(bytes: Uint8Array): string {
  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");
  const lines: string[] = [];
  for (let offset = 0; offset < bytes.length; offset += BYTES_PER_LINE) {
    const line = [...bytes.subarray(offset, offset + BYTES_PER_LINE)];
    const digits = line.map((byte) => hex(byte, 2)).join(" ");
    const letters = line.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")).join("");
    lines.push(`${hex(offset, 4)}  ${digits.padEnd(BYTES_PER_LINE * 3)} ${letters}`);
  }
  return lines.join("\n");
}

/** The elements as they are written. */
export function vectorOf(text: string): string[] {
  return text.match(/[^\s"[\],]+/g) ?? [];
}
