// Random numbers that are the same on every run.

/** Gives a function that answers a whole number below its argument. */
export function seeded(seed: number): (bound: number) => number {
  return (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
}
