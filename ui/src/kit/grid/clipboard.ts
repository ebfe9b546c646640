// Blocks of cells as the tab-separated text that spreadsheets copy and paste.
import type { Value } from "./source";

export type Block = Value[][];

const LIKE_FORMULA = /^\s*[=+\-@＝＋－＠]/;
const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** A spreadsheet would run text that starts like a formula, so that gets an apostrophe before it. */
export function guarded(value: string, isNumeric: boolean): string {
  return LIKE_FORMULA.test(value) && !(isNumeric && NUMBER.test(value)) ? `'${value}` : value;
}

/** NULL is an empty field, and empty text is `""`. */
export function toTabSeparated(block: Block, isNumeric: boolean[]): string {
  function toField(value: Value, column: number): string {
    if (value === null) return "";
    const text = guarded(value, isNumeric[column] ?? false);
    return /^"|^$|[\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
  return block.map((row) => row.map(toField).join("\t")).join("\n");
}

export function fromTabSeparated(text: string): Block {
  // Spreadsheets quote only what needs it, so quotes around anything else are part of the value.
  const field = /(?:"(?="|[^"]*[\t\r\n]|[^"]*"")([^"]*(?:""[^"]*)*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/y;
  const block: Block = [[]];
  for (;;) {
    const [, quoted, plain, end] = field.exec(text)!;
    block.at(-1)!.push(quoted?.replaceAll('""', '"') ?? (plain || null));
    if (end === "\t") continue;
    if (field.lastIndex === text.length) return block;
    block.push([]);
  }
}

let lastCopied: { text: string; block: Block } | undefined;

export async function copyBlock(reading: Promise<Block>, isNumeric: boolean[]): Promise<void> {
  const content = reading.then((block) => {
    lastCopied = { text: toTabSeparated(block, isNumeric), block };
    return new Blob([lastCopied.text], { type: "text/plain" });
  });
  // WebKit allows the write only during the key press, so it is handed a promise of the text.
  await Promise.all([content, navigator.clipboard.write([new ClipboardItem({ "text/plain": content })])]);
}

/** What was copied in this window comes back exactly, without the marks that guard formulas. */
export function pastedBlock(text: string): Block {
  const lines = (each: string): string => each.replaceAll("\r\n", "\n");
  return lastCopied && lines(lastCopied.text) === lines(text) ? lastCopied.block : fromTabSeparated(text);
}
