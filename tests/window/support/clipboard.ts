// The test display's clipboard, as another program uses it.
import { once } from "node:events";
import { desktop } from "./app";

const SCRIPT = `${import.meta.dirname}/clipboard.py`;

export async function offerText(text: string): Promise<void> {
  await once(desktop.launch("/usr/bin/python3", [SCRIPT, text]).stdout!, "data");
}

export async function copiedText(): Promise<string> {
  const reader = desktop.launch("/usr/bin/python3", [SCRIPT]);
  const chunks: Buffer[] = [];
  reader.stdout!.on("data", (chunk: Buffer) => chunks.push(chunk));
  await once(reader, "close");
  return Buffer.concat(chunks).toString();
}
