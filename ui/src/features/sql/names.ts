// Names and text as SQL spells them.
import { KEYWORDS } from "./words";

const RESERVED = new Set(KEYWORDS);

export function isKeyword(word: string): boolean {
  return RESERVED.has(word.toLowerCase());
}

export function quoteName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !isKeyword(name) ? name : `\`${name.replaceAll("`", "``")}\``;
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
