// Where the programs under test are.
import { resolve } from "node:path";

export function programIn(variable: string, name: string): string {
  const path = process.env[variable];
  if (!path) throw new Error(`Set ${variable} to the path of the ${name} binary.`);
  return resolve(path);
}
